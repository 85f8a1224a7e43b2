#pragma once

#include "backend/cuda/fault_log.h"
#include "backend/cuda/machine.h"
#include "plan/backend.h"

namespace foothill::cuda {

// Queues the plan's kernels. At a step that has none, it waits for the stream and for `host`.
void execute(const Machine& machine, Backend& host, FaultLog& faults, const Plan& plan,
             const Addresses& arguments);

}  // namespace foothill::cuda
