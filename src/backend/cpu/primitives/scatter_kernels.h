// The innermost loops of Scatter. Each store depends on an index, so they gain nothing from SIMD.
#pragma once

#include "backend/cpu/kernels.h"
#include "base/layout.h"
#include "math/combine.h"

namespace foothill::cpu {

// Update (r, c) goes to target(r, c), moved by index(r, c) - owned.begin steps, in row-major order.
struct ScatterBlock {
  Block target;
  int64_t step;
  Block index;
  Block updates;
  BlockShape shape;
  int64_t limit;      // Valid indices are below it.
  Range owned;        // Valid indices outside it are left to other threads.
  int64_t next_line;  // From one line of the target to the next that is worth prefetching.
};

// Returns whether every index was valid.
using ScatterKernel = bool (*)(const ScatterBlock& block);

// The target and the updates have one dtype, which is no 16-bit float unless they replace.
ScatterKernel scatter_kernel(math::Combine combine, DType dtype, DType index);

// Casts the elements that the indices name, from `block`'s target to `to`'s, which has the same
// indices. One is f32 and the other a 16-bit float.
void cast_indexed(const ScatterBlock& block, const Block& to, int64_t to_step);

}  // namespace foothill::cpu
