#pragma once

#include <deque>
#include <functional>
#include <map>

#include "check/order/order.h"

namespace foothill::check {

// A blocking callback can fill memory, or wait, for the work behind it. So verdicts on that work
// are put off until the callback has ended.
class Postponed {
 public:
  explicit Postponed(const Order& order) : order_(order) {}

  // The work is its lane's latest. Judges at once if no such callback precedes it.
  void judge(Epoch epoch, std::function<void()> verdict);
  // Call when a callback has ended, which is before the work behind it starts.
  void resume();
  bool is_empty() const { return by_lane_.empty(); }
  void clear() { by_lane_.clear(); }

 private:
  struct Entry {
    uint64_t tick;
    VectorClock clock;
    std::function<void()> verdict;
  };

  const Order& order_;
  std::map<size_t, std::deque<Entry>> by_lane_;
};

}  // namespace foothill::check
