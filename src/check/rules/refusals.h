#pragma once

#include "check/rules/lifetimes.h"
#include "check/rules/rule_state.h"

namespace foothill::check {

// Makes a finding of a call that has been refused for a mistake that has an id. Programs often
// ignore the status.
void report_refusal(RuleState& rule_state, Lifetimes& lifetimes, const ApiCall& call,
                    const Error& error);

}  // namespace foothill::check
