// Happens-before among the host, streams, events and callbacks.
//
// The host's threads share one clock. They order themselves by mutexes, joins and atomics that the
// runtime cannot see, so whatever one has waited for is taken to be known to all. That can hide a
// race, but never invents one.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <thread>
#include <unordered_map>
#include <vector>

#include "check/order/vector_clock.h"
#include "plan/observer.h"

namespace foothill::check {

class Order {
 public:
  void close(const StreamInfo& stream);

  // Puts work at the end of a stream.
  Epoch queue(const StreamInfo& stream, const Work& work);
  void forget_event(const void* event) { events_.erase(event); }

  uint64_t latest_tick() const { return ticks_; }
  const VectorClock& host() const { return host_; }
  // What precedes the lane's latest work, and that work.
  const VectorClock& clock_of(size_t lane) const { return lanes_[lane].clock; }

  // What the host will know if a wait that begins now finishes.
  VectorClock promise_of(const Wait& wait);
  void learn(const VectorClock& clock) { host_.join(with_releases(clock)); }
  // The host reads these bytes, and so may see the value writes to them. Returns whether any was.
  bool read_words(Range bytes);

  // What precedes the calling thread's synchronous work: what the host knows, and in a task of the
  // runtime, what precedes that task.
  VectorClock known_here() const;
  // The clock, and what released the value waits that it knows.
  VectorClock with_releases(VectorClock clock) const;
  // A value wait that is about to end may have been released by all of a lane's work so far.
  void release(const work::Callback& wait, size_t lane);

  // The program's callback can tell the host that it runs, so the host learns what preceded it.
  void begin_callback(const work::Callback& callback);
  void end_callback(const work::Callback& callback);

  // Whether the work cannot start before a callback returns that is running now, on any thread or
  // on the given one.
  bool is_held(Epoch epoch, std::optional<std::thread::id> thread = std::nullopt) const;

  // Whether the work is behind a value wait that has not ended. What releases that may not have
  // been queued yet, so whatever is queued now may turn out to precede the work.
  bool has_open_order(Epoch epoch) const;

  // Whether the clock has a blocking callback that has not ended, begun or not.
  bool awaits_callback(const VectorClock& clock) const;

  // What was queued in the parent never runs here.
  void restart_in_child();

 private:
  struct Lane {
    VectorClock clock;
    uint64_t latest_tick = 0;
    int device = 0;
    bool is_open = false;
  };

  struct Callback {
    Epoch epoch;
    VectorClock preceding;
  };

  // For one lane's value waits since the host last knew them all. Taking them as one can hide a
  // race.
  struct Release {
    Epoch first;
    Epoch last;
    VectorClock writers;
  };

  struct Holder {
    uint64_t number;
    Epoch epoch;
    std::thread::id thread;
  };

  void release(Epoch wait, const VectorClock& writers);
  size_t lane_of(const StreamInfo& stream);

  uint64_t ticks_ = 0;
  VectorClock host_;
  std::vector<Lane> lanes_;
  std::unordered_map<uint64_t, size_t> lanes_by_stream_;
  std::unordered_map<const void*, VectorClock> events_;
  std::unordered_map<uint64_t, Callback> callbacks_;     // Until they end.
  std::map<size_t, std::set<uint64_t>> blocking_ticks_;  // Of those, by lane. No set is empty.
  std::vector<Holder> holders_;
  std::map<uint64_t, Epoch> value_waits_;  // By number, until they end.
  std::map<size_t, Release> releases_;     // By lane.
  std::map<int64_t, VectorClock> words_;   // What preceded the value writes to each.
};

}  // namespace foothill::check
