// Each function queues one primitive's kernels. A bad index is skipped, and goes to machine.faults.
#pragma once

#include "backend/cuda/machine.h"
#include "plan/operand.h"

namespace foothill::cuda {

void run(const Machine& machine, const Map& map, Operands operands);
void run(const Machine& machine, const Copy& copy, Operands operands);
void run(const Machine& machine, const ScaleSlices& scale, Operands operands);
void run(const Machine& machine, const Gather& gather, Operands operands);
void run(const Machine& machine, const Scatter& scatter, Operands operands);
void run(const Machine& machine, const ScatterSlices& scatter, Operands operands);
void run(const Machine& machine, const Random& random, Operands operands);
void run(const Machine& machine, const Matmul& matmul, Operands operands);

// A Map whose formula has no kernels of its own.
void apply_any_formula(const Machine& machine, const Map& map, Operands operands);

// With a cast. Operands of one type that coincide need no work.
void copy_operand(const Machine& machine, const Operand& out, const Operand& in);

}  // namespace foothill::cuda
