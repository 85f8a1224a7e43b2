#include "chips/rules.h"

#include <algorithm>

namespace foothill::chips {
namespace {

bool has_word(std::string_view words, std::string_view word) {
  for (size_t end = 0; end != std::string_view::npos; words.remove_prefix(end + 1)) {
    end = words.find(' ');
    if (words.substr(0, end) == word) return true;
  }
  return false;
}

}  // namespace

// Defines kOperatorRules, kRuntimeRules, and the sets that rules.h declares.
#include "rule_tables.inc"

bool RuleSet::is_data_tensor(std::string_view parameter) const {
  return has_word(data_tensors, parameter);
}

bool RuleSet::applies(const Rule& rule, std::string_view parameter) const {
  return rule.parameters.empty() ? is_data_tensor(parameter)
                                 : rule.parameters == "*" || has_word(rule.parameters, parameter);
}

std::span<const RuleSet> operator_rules() { return kOperatorRules; }

const RuleSet* find_operator_rules(std::string_view name) {
  const auto* found = std::ranges::lower_bound(
      kOperatorRules, name, {}, [](const RuleSet& each) { return std::string_view(each.name); });
  return found != std::end(kOperatorRules) && found->name == name ? found : nullptr;
}

std::span<const RuleSet* const> runtime_rules() { return kRuntimeRules; }

}  // namespace foothill::chips
