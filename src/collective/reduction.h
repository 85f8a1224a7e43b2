#pragma once

#include "collective/call.h"
#include "collective/mesh.h"

namespace foothill::collective {

inline constexpr DTypeSet kReducibleTypes = kIntegers | kFloats;

// Integers wrap, a NaN wins in max and min, and 16-bit floats are rounded after each step.
Reduction reduction_of(DType dtype, Reducer reducer);

}  // namespace foothill::collective
