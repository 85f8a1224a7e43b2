// Moves blocks between tensors and the dense tiles that kernels work on.
#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// out = in, for any strides and any dtypes that can be cast. The two must not overlap.
void copy_block(const Kernels& kernels, const Block& out, const Block& in, BlockShape shape);

// A row pitch, in elements, at which the rows of a tile do not fight for the same cache sets.
int64_t padded_pitch(int64_t columns, DType dtype);

}  // namespace foothill::cpu
