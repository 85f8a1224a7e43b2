#pragma once

#include <array>
#include <optional>
#include <vector>

#include "check/memory/blocks.h"
#include "check/order/history.h"
#include "check/order/order.h"

namespace foothill::check {

bool can_guard(const Block& block, const Touch& touch);
// The bytes before and after the pages that they fill. Either may be empty.
std::array<Range, 2> unguarded_ends(const Block& block, Range bytes);

// Keeps the program out of pinned memory that queued work uses, until it has waited for that work.
// Only pages that the work fills are closed, so a correct program never meets one: a system call
// could not be let through.
class PinnedGuard {
 public:
  struct Watch {
    Pending pending;
    Range bytes;
    Range pages;
    bool is_armed;
  };

  explicit PinnedGuard(const Order& order) : order_(order) {}

  void watch(const Block& block, const Touch& touch, const Caller& caller, Epoch epoch);

  // Call when the host has learnt something, and when a callback begins or ends.
  void update();

  // Opens what closes these bytes. Returns the watch that says most about a fault there.
  std::optional<Watch> lift(Range bytes);

 private:
  void reapply(Range pages) const;

  const Order& order_;
  std::vector<Watch> watches_;  // Oldest first.
};

}  // namespace foothill::check
