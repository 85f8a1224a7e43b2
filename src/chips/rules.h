// What the sources say that each family of chips takes. The tables are generated from the
// operators' declarations and from chips.toml, as docs/development/declarations.md describes.
#pragma once

#include <span>
#include <string_view>

#include "base/chip.h"
#include "base/dtype.h"

namespace foothill::chips {

struct Rule {
  enum class Subject : uint8_t { kOperator, kDTypes, kCondition };
  enum class Claim : uint8_t {
    kTakes,     // These dtypes work.
    kPromised,  // These dtypes work, and others are doubtful unless another rule takes them.
    kOnly,      // These dtypes work, and others are refused.
    kDoubtful,
    kRefused,
  };

  Subject subject;
  Claim claim;
  uint8_t families;  // A bit for each ChipFamily.
  // For kDTypes: names with spaces between, "*" for all arguments, or "" for the data tensors.
  std::string_view parameters;
  DTypeSet dtypes;
  aclError status;
  const char* what;  // For kCondition: a noun phrase for the calls that meet it.
  const char* fix;   // Empty if the other rules tell what to change.
  const char* source;
  const char* group;  // The operators that share the rule. Empty if it is one operator's own.

  bool holds_for(ChipFamily family) const {
    return ((families >> static_cast<unsigned>(family)) & 1U) != 0;
  }
  bool lists_working_dtypes() const { return claim < Claim::kDoubtful; }
};

// The rules of one operator, or of one limit of the runtime.
struct RuleSet {
  const char* name;
  std::string_view data_tensors;  // Names with spaces between.
  std::span<const Rule* const> rules;

  bool is_data_tensor(std::string_view parameter) const;
  bool applies(const Rule& rule, std::string_view parameter) const;
};

// One for each operator, in the order of their names.
std::span<const RuleSet> operator_rules();
// Null if there is no such operator.
const RuleSet* find_operator_rules(std::string_view name);

std::span<const RuleSet* const> runtime_rules();
// Declares a RuleSet for each table under `runtime` in chips.toml.
#include "runtime_rule_names.inc"

}  // namespace foothill::chips
