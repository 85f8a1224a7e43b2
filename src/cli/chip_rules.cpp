#include "cli/chip_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/byte_size.h"
#include "base/text.h"
#include "chips/verdict.h"
#include "cli/json.h"
#include "cli/tables.h"

namespace foothill::cli {
namespace {

using chips::Rule;
using chips::RuleSet;
using Rules = std::vector<const Rule*>;

// In the orders of Rule::Claim and Rule::Subject.
constexpr std::array kClaims{"takes", "promised", "only", "doubtful", "refused"};
constexpr std::array kSubjects{"operator", "dtypes", "condition"};

Rules rules_for(const RuleSet& set, ChipFamily family) {
  Rules rules;
  for (const Rule* rule : set.rules) {
    if (rule->holds_for(family)) rules.push_back(rule);
  }
  return rules;
}

bool has_working_dtypes(const RuleSet& set, ChipFamily family) {
  return std::ranges::any_of(rules_for(set, family), &Rule::lists_working_dtypes);
}

// Whether a dtype that no rule lists is doubtful or refused, and not just unknown.
bool has_closed_list(const RuleSet& set, ChipFamily family) {
  return std::ranges::any_of(rules_for(set, family), [](const Rule* rule) {
    return rule->claim == Rule::Claim::kPromised || rule->claim == Rule::Claim::kOnly;
  });
}

std::string subject_of(const Rule& rule) {
  if (rule.subject == Rule::Subject::kOperator) return "every call";
  if (rule.subject == Rule::Subject::kCondition) return rule.what;
  if (rule.parameters.empty()) return short_names(rule.dtypes);
  return fmt::format("{}: {}", rule.parameters == "*" ? "any argument" : rule.parameters,
                     short_names(rule.dtypes));
}

void print_rule(const Rule& rule) {
  fmt::print("  {:<9} {}  [{}]\n", kClaims[static_cast<size_t>(rule.claim)], subject_of(rule),
             rule.source);
}

void print_groups(const std::vector<const RuleSet*>& operators, ChipFamily family) {
  std::vector<std::string_view> groups;
  std::set<const Rule*> printed;
  for (const RuleSet* set : operators) {
    for (const Rule* rule : rules_for(*set, family)) {
      if (*rule->group != 0 && std::ranges::count(groups, rule->group) == 0) {
        groups.emplace_back(rule->group);
      }
    }
  }
  for (const std::string_view group : groups) {
    fmt::print("For {}\n", group);
    for (const RuleSet* set : operators) {
      for (const Rule* rule : rules_for(*set, family)) {
        if (rule->group == group && printed.insert(rule).second) print_rule(*rule);
      }
    }
  }
}

void print_operator(const RuleSet& set, ChipFamily family) {
  fmt::print("{}\n", set.name);
  std::set<std::string_view> groups;
  for (const Rule* rule : rules_for(set, family)) {
    if (*rule->group == 0) {
      print_rule(*rule);
    } else if (groups.insert(rule->group).second) {
      fmt::print("  see       the rules for {}\n", rule->group);
    }
  }
  if (rules_for(set, family).empty()) fmt::print("  unknown\n");
}

Json as_json(const RuleSet& set, ChipFamily family) {
  Json rules = Json::array();
  for (const Rule* rule : rules_for(set, family)) {
    Json described{{"subject", kSubjects[static_cast<size_t>(rule->subject)]},
                   {"claim", kClaims[static_cast<size_t>(rule->claim)]}};
    if (rule->subject == Rule::Subject::kDTypes) {
      described["parameters"] =
          split(rule->parameters.empty() ? set.data_tensors : rule->parameters, ' ');
      described["dtypes"] = names(rule->dtypes);
    }
    if (rule->subject == Rule::Subject::kCondition) described["what"] = rule->what;
    if (rule->claim == Rule::Claim::kOnly || rule->claim == Rule::Claim::kRefused) {
      described["status"] = rule->status;
    }
    described["source"] = rule->source;
    rules.push_back(std::move(described));
  }
  return {{"name", set.name}, {"rules", rules}};
}

void print_json(const Chip& chip, const std::vector<const RuleSet*>& operators,
                std::span<const RuleSet* const> runtime) {
  Json document{{"version", FOOTHILL_VERSION},
                {"chip", chip.soc_name},
                {"memory", chip.memory ? Json(*chip.memory) : Json()},
                {"operators", Json::array()},
                {"runtime", Json::array()}};
  for (const RuleSet* set : operators) document["operators"].push_back(as_json(*set, chip.family));
  for (const RuleSet* set : runtime) document["runtime"].push_back(as_json(*set, chip.family));
  fmt::print("{}\n", document.dump(2));
}

void print_coverage(const Chip& chip, const std::vector<const RuleSet*>& operators) {
  const auto count = [&](auto predicate) {
    return std::ranges::count_if(operators,
                                 [&](const RuleSet* set) { return predicate(*set, chip.family); });
  };
  const auto listed = count(has_working_dtypes);
  fmt::print(
      "\n{}: {} of {} operators ({}%) have a sourced list of dtypes that work, and for {} other\n"
      "dtypes are doubtful or refused. Memory: {}.\n",
      chip.soc_name, listed, operators.size(), 100 * listed / std::ssize(operators),
      count(has_closed_list), chip.memory ? format_byte_size(*chip.memory) : "unknown");
}

}  // namespace

const char* support_of(const RuleSet& set, ChipFamily family) {
  const std::string first(split(set.data_tensors, ' ').front());
  const chips::TypedArgument bf16{first.c_str(), DType::kBF16};
  const chips::Ruling ruling = chips::judge({set, {&bf16, 1}, {}}, family);
  if (chips::judge({set, {}, {}}, family).verdict == chips::Verdict::kRefused) return "no";
  if (ruling.verdict == chips::Verdict::kRefused) return "no-bf16";
  return has_working_dtypes(set, family) ? "yes" : "unknown";
}

void list_chip_rules(const Chip& chip, const std::vector<const RuleSet*>& operators, bool json) {
  const bool is_whole = operators.size() == chips::operator_rules().size();
  const auto runtime = is_whole ? chips::runtime_rules() : std::span<const RuleSet* const>();
  if (json) return print_json(chip, operators, runtime);
  Rules limits;
  for (const RuleSet* set : runtime) {
    // The rule for every operator says the same.
    if (set == &chips::kLegacyOperator) continue;
    std::ranges::copy(rules_for(*set, chip.family), std::back_inserter(limits));
  }
  if (!limits.empty()) fmt::print("For the runtime\n");
  for (const Rule* rule : limits) print_rule(*rule);
  print_groups(operators, chip.family);
  for (const RuleSet* set : operators) print_operator(*set, chip.family);
  if (is_whole) print_coverage(chip, operators);
  fmt::print(
      "\ntakes: these dtypes work. promised: these work, and those of no list are doubtful. only:\n"
      "these work, and others are refused. The rules come from public sources, not from a chip.\n");
}

}  // namespace foothill::cli
