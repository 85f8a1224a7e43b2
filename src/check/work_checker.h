#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/lock.h"
#include "check/order/order.h"
#include "check/rules/contexts.h"
#include "check/rules/held_findings.h"
#include "check/rules/non_finite.h"
#include "check/rules/races.h"
#include "check/rules/regions.h"
#include "check/rules/rule_state.h"
#include "check/rules/values.h"

namespace foothill::check {

// All that the checker knows about queued work, and the way of one piece of it through the rules.
struct WorkChecker {
  WorkChecker(const Settings& settings, RuleState& shared_scene, Lock& shared_lock,
              Backend& masking_backend);

  // Takes the lock itself. Throws if the work must not be done.
  void check(const StreamInfo* stream, const Work& work);
  // Follows, once the queue has been given the work or has refused it.
  void check_results(const StreamInfo* stream, bool accepted);

  // Waits a while for the inspections that are still queued. Takes the lock itself, and returns how
  // many launches stay unchecked.
  size_t await_inspections();
  void restart_in_child();

  RuleState& rule_state;
  Lock& lock;
  Backend& backend;
  const bool demands_workspaces;
  const bool finds_non_finite;
  const bool can_read_device_memory;
  Order order;
  Postponed postponed{order};
  Races races{rule_state, order, postponed};
  Contexts contexts{rule_state};
  Suspects suspects;
  LossScaling loss_scaling;
  HeldFindings held_non_finite{rule_state.reporter};

 private:
  enum class Delay : uint8_t { kCallback, kInspection };

  struct ResultCheck {
    std::shared_ptr<FiniteCheck> finite;  // Null if the launch computes no float.
    DataFlow flow;
    LaunchRegions regions;
  };

  void check_launch(const StreamInfo& stream, const work::Launch& launch);
  void check_launch_in_task(const work::Launch& launch);
  void check_copy(const StreamInfo* stream, const work::Copy& copy);
  void check_fill(const StreamInfo* stream, const Fill& fill);
  void check_exchange(const StreamInfo& stream, const work::Exchange& exchange);

  void admit(const Touches& touches, aclError status);
  // Nothing for synchronous work.
  std::optional<Epoch> put_in_order(const StreamInfo* stream, const Work& work,
                                    const Touches& touches);
  void judge(std::optional<Epoch> epoch, std::function<void()> verdict);
  // Empty if there is nothing to inspect.
  std::function<void()> inspection_of(const StreamInfo& stream, const work::Launch& launch,
                                      const Touches& touches, Epoch epoch);

  std::map<uint64_t, Delay> unchecked_launches_;          // By tick.
  std::map<std::thread::id, ResultCheck> finite_checks_;  // Of launches under way.
  size_t queued_finite_checks_ = 0;
};

}  // namespace foothill::check
