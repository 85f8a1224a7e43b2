#include "chips/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace foothill::chips {
namespace {

using Claim = Rule::Claim;
using Subject = Rule::Subject;

bool is_known(const RuleSet& set, ChipFamily family, const TypedArgument& argument) {
  return std::ranges::any_of(set.rules, [&](const Rule* rule) {
    return rule->lists_working_dtypes() && rule->holds_for(family) &&
           rule->dtypes.contains(argument.dtype) && set.applies(*rule, argument.name);
  });
}

bool objects_to(const Rule& rule, const RuleSet& set, ChipFamily family,
                const TypedArgument& argument) {
  if (rule.claim == Claim::kTakes || !set.applies(rule, argument.name)) return false;
  // A promise is narrower than the truth, so any other evidence widens it.
  if (rule.claim == Claim::kPromised) return !is_known(set, family, argument);
  return rule.dtypes.contains(argument.dtype) != (rule.claim == Claim::kOnly);
}

// The dtypes that the argument could have instead.
std::vector<const char*> working_dtypes(const RuleSet& set, ChipFamily family, const char* name) {
  std::vector<const char*> names;
  for (size_t i = 0; i < kElementTypeCount; ++i) {
    const TypedArgument candidate{name, static_cast<DType>(i)};
    if (is_known(set, family, candidate) &&
        judge({set, {&candidate, 1}, {}}, family).rule == nullptr) {
      names.push_back(foothill::name(candidate.dtype));
    }
  }
  return names;
}

std::string cause_of(const Ruling& ruling, const std::string& chip) {
  const bool is_refused = ruling.verdict == Verdict::kRefused;
  if (ruling.rule->subject == Subject::kOperator) {
    return fmt::format("{} {} this operator", chip, is_refused ? "lacks" : "may lack");
  }
  if (ruling.rule->subject == Subject::kCondition) {
    return fmt::format("{} {} {}", chip, is_refused ? "refuses" : "may refuse", ruling.rule->what);
  }
  const std::string judgement =
      ruling.rule->claim == Claim::kPromised
          ? "the vendor does not promise for " + chip
          : fmt::format("{} {}", chip, is_refused ? "refuses" : "may refuse");
  return fmt::format("{} has dtype {}, which {}", ruling.argument->name,
                     name(ruling.argument->dtype), judgement);
}

std::string fix_of(const Call& call, const Ruling& ruling, ChipFamily family) {
  if (*ruling.rule->fix != 0) return ruling.rule->fix;
  if (ruling.argument == nullptr) return "compute the result with other operators, or on the host";
  const auto dtypes = working_dtypes(call.rules, family, ruling.argument->name);
  return dtypes.empty() ? "convert it to another dtype" : "convert it to " + alternatives(dtypes);
}

std::string other_chips(const Call& call, const Ruling& ruling) {
  std::vector<const char*> names;
  for (const ChipFamily family : kChipFamilies) {
    if (judge(call, family).verdict == Verdict::kKnown) names.push_back(name(family));
  }
  if (names.empty()) {
    return ruling.verdict == Verdict::kRefused ? "No chip is known to take this call"
                                               : "It may well work as it is";
  }
  // The evidence for the other chips is about dtypes alone.
  return ruling.rule->subject == Subject::kCondition
             ? "No such limit is known of " + alternatives(names)
             : alternatives(names) + " would accept it";
}

}  // namespace

Ruling judge(const Call& call, ChipFamily family) {
  Ruling doubt{Verdict::kUnknown};
  size_t condition = 0;
  for (const Rule* rule : call.rules.rules) {
    bool objects = rule->subject == Subject::kOperator;
    if (rule->subject == Subject::kCondition) {
      objects = condition < call.conditions.size() && call.conditions[condition];
      ++condition;
    }
    if (!rule->holds_for(family)) continue;
    const TypedArgument* blamed = nullptr;
    if (rule->subject == Subject::kDTypes) {
      const auto found = std::ranges::find_if(call.arguments, [&](const TypedArgument& argument) {
        return objects_to(*rule, call.rules, family, argument);
      });
      objects = found != call.arguments.end();
      if (objects) blamed = &*found;
    }
    if (!objects) continue;
    if (rule->claim == Claim::kRefused || rule->claim == Claim::kOnly) {
      return {Verdict::kRefused, rule, blamed};
    }
    if (doubt.rule == nullptr) doubt = {Verdict::kDoubtful, rule, blamed};
  }
  if (doubt.rule != nullptr) return doubt;
  bool has_data = false;
  for (const TypedArgument& argument : call.arguments) {
    if (!call.rules.is_data_tensor(argument.name)) continue;
    if (!is_known(call.rules, family, argument)) return {Verdict::kUnknown};
    has_data = true;
  }
  return {has_data ? Verdict::kKnown : Verdict::kUnknown};
}

Explanation explain(const Call& call, const Ruling& ruling, const Chip& chip) {
  return {cause_of(ruling, chip.soc_name),
          fmt::format("{}. {}", fix_of(call, ruling, chip.family), other_chips(call, ruling)),
          ruling.rule->source};
}

}  // namespace foothill::chips
