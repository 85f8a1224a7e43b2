// Handles that are used after their end, and what never ends.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "check/rules/rule_state.h"

namespace foothill::check {

class Lifetimes {
 public:
  explicit Lifetimes(RuleState& rule_state) : rule_state_(rule_state) {}

  void begin(const void* handle);
  void end(const void* handle);

  void report_stale(const void* handle, const std::string& message);
  void report_leaks();

  void restart_in_child();

 private:
  struct Life {
    std::optional<Caller> maker;
    std::optional<Caller> ender;
    bool inherited = false;
  };

  RuleState& rule_state_;
  std::unordered_map<const void*, Life> lives_;
  std::deque<const void*> ended_;  // The latest, whose lives are still kept.
};

}  // namespace foothill::check
