#pragma once

#include "check/rules/rule_state.h"

namespace foothill::check {

// The program's own code has touched device memory, freed memory, or the gap beside a block.
void report_stray_access(RuleState& rule_state, const Block& block, int64_t address,
                         const Caller& host, const char* action = "reads or writes it");

}  // namespace foothill::check
