#pragma once

#include "backend/cuda/machine.h"
#include "plan/backend.h"
#include "plan/operand.h"

namespace foothill::cuda {

// Runs a step on the CPU, in the stream's order. The first use in a process prints a notice.
void stage_through_host(const Machine& machine, Backend& host, const char* operator_name,
                        const Step& step, Operands operands);

}  // namespace foothill::cuda
