#include "collective/communicator.h"

namespace foothill::collective {

void Communicator::queue(Job job, aclrtStream stream) {
  group_->require_usable();
  std::shared_ptr<Witness> witness = call_witness();
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_future<void>> earlier;
  for (const Lane lane : job.lanes) {
    if (tails_[lane].finished.valid()) earlier.push_back(tails_[lane].finished);
  }
  // It is abandoned, which ends the waits, when the stream is done with the work.
  auto promise = std::make_shared<std::promise<void>>();
  const std::shared_future<void> finished = promise->get_future();
  const uint64_t number = job.lanes.empty() ? 0 : tails_[job.lanes.front()].jobs + 1;
  queue_exchange(job.exchange, device_, stream,
                 [group = group_, function = job.exchange.name, run = std::move(job.run), number,
                  witness = std::move(witness), earlier = std::move(earlier),
                  promise = std::move(promise)](Buffers buffers) {
                   for (const std::shared_future<void>& other : earlier) other.wait();
                   group->attempt(function, [&] { run(*group, buffers, number, witness.get()); });
                 });
  for (const Lane lane : job.lanes) tails_[lane] = {finished, tails_[lane].jobs + 1};
}

}  // namespace foothill::collective
