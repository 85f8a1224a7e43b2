#pragma once

#include "backend/cpu/kernels.h"
#include "base/scalar.h"
#include "math/formula_list.h"

namespace foothill::cpu {

// The output may be the very memory of an input. If bit k of `repeated` is set, input k is one
// cache line of equal elements, however long the run is.
using MapKernel = void (*)(void* out, const void* const* in, const Scalar* parameters,
                           int64_t count, Pass pass, unsigned repeated);

struct MapKernels {
  std::array<ByDType<MapKernel>, kFormulaCount> formulas;  // Null but for a formula's types.
  std::array<bool, kFormulaCount> takes_repeats;           // If not, `repeated` must be 0.

  MapKernel kernel(Formula formula, DType dtype) const {
    return formulas[static_cast<size_t>(formula)][ordinal(dtype)];
  }
};

}  // namespace foothill::cpu
