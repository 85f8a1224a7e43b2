// Foothill's operators need no workspace. These rules make them ask for one, as an NPU's do.
#pragma once

#include <optional>

#include "check/rules/rule_state.h"
#include "check/touches.h"

namespace foothill::check {

// It grows with the work, so that a workspace kept from a smaller call is too short.
int64_t workspace_size(const Plan& plan);

// The launch's use of its workspace. Nothing if it needs none, or has one that is unfit to write.
std::optional<Touch> check_workspace(RuleState& rule_state, const work::Launch& launch,
                                     const Touches& operands);

}  // namespace foothill::check
