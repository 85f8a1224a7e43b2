// What the chip would refuse, and what else decides whether the program would run on it.
#pragma once

#include <set>
#include <string>

#include "base/lock.h"
#include "check/chip/notes.h"
#include "check/chip/wheel_warnings.h"
#include "check/rules/rule_state.h"

namespace foothill::check {

// All but `warned` need the checker's lock.
class ChipChecker final : public WarningHandler {
 public:
  ChipChecker(const Settings& settings, RuleState& rule_state, Lock& lock)
      : notes(settings, rule_state.reporter),
        settings_(settings),
        rule_state_(rule_state),
        lock_(lock) {}

  void check_call(const chips::Call& call, const chips::Ruling& ruling);
  void check_failure(const ApiCall& call, const Misuse& misuse);
  void warned(std::string_view message) override;

  ChipNotes notes;

 private:
  void report(const chips::Call& call, const chips::Ruling& ruling);

  const Settings& settings_;
  RuleState& rule_state_;
  Lock& lock_;
  std::set<std::string> remedies_;  // Findings point to these.
};

}  // namespace foothill::check
