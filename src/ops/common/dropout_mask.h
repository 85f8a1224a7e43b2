// A mask of B bytes holds element i in bit i / B of byte i % B. So each bit is a plane of B
// neighbouring elements, and vectors of them need no shuffling.
#pragma once

#include "base/arithmetic.h"
#include "plan/plan.h"

namespace foothill::ops {

inline constexpr int64_t kMaskPlanes = 8;

// A bit for each element, rounded up to 128 bits.
inline int64_t mask_bytes(int64_t count) { return round_up(count, 128) / kMaskPlanes; }

// out = source / keep_probability where the mask's bit is set, and else 0. All three are vectors.
// The mask has just its mask_bytes, and `out` begins at its element `first`.
void add_masking(Plan& plan, const View& out, const View& source, const View& mask, int64_t first,
                 double keep_probability);

}  // namespace foothill::ops
