// Rules on where a piece of work's memory lies.
#pragma once

#include "check/rules/rule_state.h"
#include "check/touches.h"

namespace foothill::check {

// Throws `status` for stray and stale pointers that the runtime took for the host's own memory.
void require_allocated(RuleState& rule_state, const Touches& touches, aclError status);

// host-pointer
void check_operands_on_device(RuleState& rule_state, const Touches& touches);
void check_direction(RuleState& rule_state, const Touches& touches, int kind);
void check_fill_target(RuleState& rule_state, const Touch& target);

// portability
void check_overlaps(RuleState& rule_state, const work::Launch& launch, const Touches& touches);

}  // namespace foothill::check
