// collective-mismatch. The ranks find it themselves; this adds where each made its call.
#pragma once

#include "base/lock.h"
#include "check/rules/rule_state.h"

namespace foothill::check {

// Takes the lock itself, as the witness does.
std::shared_ptr<Witness> witness_of_call(RuleState& rule_state, Lock& lock);

}  // namespace foothill::check
