#pragma once

#include "backend/cpu/kernels.h"
#include "base/scalar.h"
#include "math/formula_list.h"

namespace foothill::cpu {

// The output may be the very memory of an input.
using MapKernel = void (*)(void* out, const void* const* in, const Scalar* parameters,
                           int64_t count, Pass pass);

struct MapKernels {
  std::array<ByDType<MapKernel>, kFormulaCount> formulas;  // Null but for a formula's types.
};

}  // namespace foothill::cpu
