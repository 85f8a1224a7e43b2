// For tests/python/test_cuda_column.py.
#include "backend/cuda_support/has_kernel.h"
#include "descriptors/tables.h"

// Bit 0 is set if the executor has a step with a CUDA kernel, and bit 1 if it has one without.
extern "C" int foothill_step_kinds(const aclOpExecutor* executor) {
  int kinds = 0;
  for (const foothill::Step& step : find(foothill::executors, "executor", executor).plan.steps) {
    kinds |= has_cuda_kernel(step) ? 1 : 2;
  }
  return kinds;
}
