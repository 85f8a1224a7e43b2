// Moves blocks between tensors and the dense tiles that kernels work on.
#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// Whether the block is one run of adjacent elements.
inline bool is_flat(const Block& block, BlockShape shape) {
  return block.column_stride == 1 && (shape.rows == 1 || block.row_stride == shape.columns);
}

// A row of adjacent elements, or several that are `pitch` apart.
template <class T>
Block dense_block(T* data, int64_t pitch = 0) {
  return {reinterpret_cast<std::byte*>(data), kDTypeOf<T>, pitch, 1};
}

// out = in, for any strides and any dtypes that can be cast. The two must not overlap.
void copy_block(const Kernels& kernels, const Block& out, const Block& in, BlockShape shape);

// A row pitch, in elements, at which the rows of a tile do not fight for the same cache sets.
int64_t padded_pitch(int64_t columns, DType dtype);

}  // namespace foothill::cpu
