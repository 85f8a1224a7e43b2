// Applies a mask that aclnnDropoutGenMask made.
#pragma once

#include "plan/plan.h"

namespace foothill::ops {

// out = source / keep_probability where the mask's bit for the row-major position is set, else 0.
// The mask is uint8, with a bit for each element, rounded up to 128 bits. `out` and `source` have
// one shape, and may be the same row-major temporary.
void add_dropout(Plan& plan, const View& out, const View& source, const View& mask,
                 double keep_probability);

}  // namespace foothill::ops
