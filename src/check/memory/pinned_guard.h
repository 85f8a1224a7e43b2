#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "check/memory/blocks.h"
#include "check/order/history.h"
#include "check/order/order.h"

namespace foothill::check {

bool can_guard(const Block& block, const Touch& touch);
// The bytes before and after the pages that they fill. Either may be empty.
std::array<Range, 2> unguarded_ends(const Block& block, Range bytes);

enum class HostUse : uint8_t {
  kFault,  // A load or a store that the pages have stopped.
  kRead,
  kWrite,
};

// Keeps the program out of pinned memory that queued work uses, until it has waited for that work.
// The pages that the work fills are closed. So are those that it writes in part, but they open
// until the next call of the runtime when the program uses their other bytes.
class PinnedGuard {
 public:
  struct Watch {
    Pending pending;
    Range bytes;
    Range filled_pages;
    Range pages;  // With those that are written in part.
    bool is_armed;
    bool is_relaxed = false;  // Only the filled pages are closed.
  };

  explicit PinnedGuard(const Order& order) : order_(order) {}

  void watch(const Block& block, const Touch& touch, const Caller& caller, Epoch epoch);

  // Call when the host has learnt something, and when a callback begins or ends.
  void update();

  // Opens the bytes to the host. Returns the watch that says most about a conflict, if there is
  // one.
  std::optional<Watch> admit_host(Range bytes, HostUse use);
  // Ends the watches of these bytes.
  void lift(Range bytes);

  // A system call cannot be stopped and let through, so between these two nothing is closed around
  // its bytes.
  void begin_system_call(Range bytes) { system_calls_.push_back(bytes); }
  void end_system_call(Range bytes);

  // Needs no lock.
  bool has_relaxed() const { return has_relaxed_.load(std::memory_order_relaxed); }
  void tighten();

  void restart_in_child() { system_calls_.clear(); }

 private:
  bool is_in_system_call(Range pages) const;
  void reapply(Range pages) const;

  const Order& order_;
  std::vector<Watch> watches_;  // Oldest first.
  std::vector<Range> system_calls_;
  std::atomic<bool> has_relaxed_{false};
};

}  // namespace foothill::check
