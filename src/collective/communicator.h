#pragma once

#include <future>
#include <map>

#include "collective/group.h"
#include "runtime/exchange.h"

namespace foothill::collective {

// Work in one lane runs in the order of the calls, whatever its streams are. All collectives share
// a lane, and each direction to each rank has its own.
using Lane = int;
inline constexpr Lane kCollectiveLane = -1;
constexpr Lane message_lane(int peer, bool sends) { return 2 * peer + (sends ? 1 : 0); }

using Buffers = std::span<const Bytes>;

// What a stream is to do for a call.
struct Job {
  work::Exchange exchange;
  std::vector<Lane> lanes;  // In rising order.
  // `number` counts the jobs of the first lane from 1. The witness may be null.
  std::function<void(Group& group, Buffers buffers, uint64_t number, Witness* witness)> run;
};

// A rank in a group, on a device.
class Communicator : public std::enable_shared_from_this<Communicator> {
 public:
  Communicator(std::shared_ptr<Group> group, int device, uint64_t name)
      : group_(std::move(group)), device_(device), name_(name) {}

  Group& group() const { return *group_; }
  int device() const { return device_; }
  uint64_t name() const { return name_; }

  // The job keeps the group alive.
  void queue(Job job, aclrtStream stream);

 private:
  struct Tail {
    std::mutex mutex;  // Held while queueing, which waits if the stream is full.
    std::shared_future<void> finished;
    uint64_t jobs = 0;
  };

  void queue_now(const Job& job, const Stream& stream);
  Tail& tail_of(Lane lane);

  std::shared_ptr<Group> group_;
  int device_;
  uint64_t name_;
  std::mutex mutex_;
  std::map<Lane, Tail> tails_;
};

}  // namespace foothill::collective
