// uninitialized-read. Work counts as done once it is judged: a lack of order is a race.
#pragma once

#include "check/rules/rule_state.h"
#include "check/touches.h"

namespace foothill::check {

// Checks the reads, and then records the writes.
void follow_writes(RuleState& rule_state, const Caller& caller, const Touches& touches);

// For an operator that computes nothing. Clients pad and copy buffers that they have yet to fill,
// so that is no finding. If no byte of its inputs was written, its outputs stay unwritten.
void follow_move(RuleState& rule_state, const Caller& caller, const Touches& touches);

// For an operator that copies one run of bytes as it is. The touches are the target and the source.
void follow_dense_copy(RuleState& rule_state, const Caller& caller, const Touches& touches);

// A copy may move bytes that were never written, and they stay so.
void follow_copy(RuleState& rule_state, const Transfer& transfer, const Touches& touches);

}  // namespace foothill::check
