#include "collective/communicator.h"

namespace foothill::collective {

void Communicator::queue(Job job, aclrtStream stream) {
  group_->require_usable();
  // A replay is one sequence, in which a receive could wait for a send of another captured stream.
  if (job.lanes != std::vector{kCollectiveLane}) refuse_in_capture(stream, "send or receive");
  const auto kept = std::make_shared<const Job>(std::move(job));
  submit_exchange(
      kept->exchange, device_, stream, [self = weak_from_this(), kept](const Stream& on) {
        const std::shared_ptr<Communicator> alive = self.lock();
        if (alive == nullptr) {
          fail(ACL_ERROR_INVALID_PARAM,
               "the graph has {} on a communicator that was destroyed; capture it again",
               kept->exchange.name);
        }
        alive->queue_now(*kept, on);
      });
}

void Communicator::queue_now(const Job& job, const Stream& stream) {
  std::shared_ptr<Witness> witness = call_witness();
  std::vector<Tail*> tails;
  std::vector<std::unique_lock<std::mutex>> locks;
  std::vector<std::shared_future<void>> earlier;
  for (const Lane lane : job.lanes) {
    Tail& tail = *tails.emplace_back(&tail_of(lane));
    locks.emplace_back(tail.mutex);
    if (tail.finished.valid()) earlier.push_back(tail.finished);
  }
  // It is abandoned, which ends the waits, when the stream is done with the work.
  auto promise = std::make_shared<std::promise<void>>();
  const std::shared_future<void> finished = promise->get_future();
  const uint64_t number = tails.empty() ? 0 : tails.front()->jobs + 1;
  queue_exchange(job.exchange, stream,
                 [group = group_, function = job.exchange.name, run = job.run, number,
                  witness = std::move(witness), earlier = std::move(earlier),
                  promise = std::move(promise)](Buffers buffers) {
                   for (const std::shared_future<void>& other : earlier) other.wait();
                   group->attempt(function, [&] { run(*group, buffers, number, witness.get()); });
                 });
  for (Tail* tail : tails) {
    tail->finished = finished;
    ++tail->jobs;
  }
}

Communicator::Tail& Communicator::tail_of(Lane lane) {
  const std::lock_guard lock(mutex_);
  return tails_[lane];
}

}  // namespace foothill::collective
