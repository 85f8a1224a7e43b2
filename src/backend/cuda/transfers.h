// Copies and fills, wherever their memory is.
#pragma once

#include "backend/cuda/machine.h"
#include "plan/backend.h"

namespace foothill::cuda {

// Both act in the stream's order. What concerns only the host's memory is left to `host`, once the
// stream is idle. The source and the target may overlap.
void execute(const Machine& machine, Backend& host, const Transfer& transfer);
void execute(const Machine& machine, Backend& host, const Fill& fill);

// These throw for an address that is neither a GPU's nor readable by the host. Such is that of a
// large block that was freed, which CUDA would take for the host's and crash on.
void require_mapped(const Transfer& transfer);
void require_mapped(const Fill& fill);

void synchronize(const Machine& machine);

}  // namespace foothill::cuda
