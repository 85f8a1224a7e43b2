// What the rules say of one call on one family of chips.
#pragma once

#include <array>
#include <span>
#include <string>

#include "chips/rules.h"

namespace foothill::chips {

enum class Verdict : uint8_t { kKnown, kRefused, kDoubtful, kUnknown };

// In the order of Verdict. The checker's JSON holds these, so none may change.
inline constexpr auto kVerdictNames =
    std::to_array<std::string_view>({"known", "refused", "doubtful", "unknown"});

inline std::string_view name(Verdict verdict) {
  return kVerdictNames[static_cast<size_t>(verdict)];
}

// A tensor, a member of a list, or a parameter that names a dtype.
struct TypedArgument {
  const char* name;
  DType dtype;
};

struct Call {
  const RuleSet& rules;
  std::span<const TypedArgument> arguments;
  // For each rule with a condition, in order, whether the call meets it. Missing ones are not met.
  std::span<const bool> conditions;
};

struct Ruling {
  Verdict verdict;
  const Rule* rule = nullptr;               // The one that refuses or doubts the call.
  const TypedArgument* argument = nullptr;  // The one whose dtype is to blame, if any.
};

Ruling judge(const Call& call, ChipFamily family);

// For a call that is refused or doubtful.
struct Explanation {
  std::string cause;
  std::string remedy;  // What to change, and which chips take the call as it is.
  const char* source;
};

Explanation explain(const Call& call, const Ruling& ruling, const Chip& chip);

}  // namespace foothill::chips
