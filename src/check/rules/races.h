// stream-race and missing-sync, and a free that does not wait.
#pragma once

#include <vector>

#include "check/memory/pinned_guard.h"
#include "check/order/history.h"
#include "check/order/order.h"
#include "check/order/postponed.h"
#include "check/rules/checksums.h"
#include "check/rules/rule_state.h"

namespace foothill::check {

class Races {
 public:
  Races(RuleState& rule_state, const Order& order, Postponed& postponed)
      : rule_state_(rule_state),
        order_(order),
        postponed_(postponed),
        guard_(order),
        checksums_(rule_state) {}

  // The work has just been put in order.
  void check_queued(const Touches& touches, Epoch epoch);
  void check_immediate(const Touches& touches);
  void check_free(const Block& block);
  // `action` is such as "frees memory".
  void check_unused(Range bytes, const char* action);
  // The host has faulted in a mirrored block, or is giving it to a system call. Only the second
  // knows its `action`.
  void check_host_use(Range bytes, HostUse use, const Caller& host, const char* action = nullptr);
  // With work that the host has not waited for.
  std::vector<size_t> lanes_that_write(Range bytes) const;
  PinnedGuard& guard() { return guard_; }

  // Call when the host has learnt something, and when a callback begins or ends.
  void update();
  void restart_in_child();

 private:
  void check(const Touches& touches, std::optional<Epoch> queued_at);
  void explain_early_reuse(Finding& finding, Range bytes, const Pending& earlier) const;
  void drop_checksums_of_targets(const Touches& touches);
  void checksum_source(const Block& block, const Touch& touch, const Pending& reader);
  bool may_be_written(Range bytes) const;

  RuleState& rule_state_;
  const Order& order_;
  Postponed& postponed_;
  std::vector<History> histories_;  // By lane.
  PinnedGuard guard_;
  Checksums checksums_;
};

}  // namespace foothill::check
