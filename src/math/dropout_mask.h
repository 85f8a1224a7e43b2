// A dropout mask of B bytes holds element i in bit i / B of byte i % B. So each bit is a plane of B
// neighbouring elements, and vectors of them need no shuffling.
#pragma once

#include "base/arithmetic.h"

namespace foothill::math {

inline constexpr int64_t kMaskPlanes = 8;

// A bit for each element, rounded up to 128 bits.
constexpr int64_t mask_bytes(int64_t count) { return round_up(count, 128) / kMaskPlanes; }

}  // namespace foothill::math
