#include "collective/communicator.h"

namespace foothill::collective {

void Communicator::queue(Job job, aclrtStream stream) {
  group_->require_usable();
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
  queue_exchange(job.exchange, device_, stream,
                 [group = group_, function = job.exchange.name, run = std::move(job.run), number,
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
