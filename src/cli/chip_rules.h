// foothill ops --soc
#pragma once

#include <vector>

#include "chips/rules.h"

namespace foothill::cli {

// "yes", "no", "no-bf16" or "unknown".
const char* support_of(const chips::RuleSet& set, ChipFamily family);

// The rules of these operators. If they are all that there are, also those of the runtime.
void list_chip_rules(const Chip& chip, const std::vector<const chips::RuleSet*>& operators,
                     bool json);

}  // namespace foothill::cli
