// The innermost loops of Scatter. Each store depends on an index, so they gain nothing from SIMD.
#pragma once

#include "backend/cpu/kernels.h"
#include "base/layout.h"
#include "math/combine.h"

namespace foothill::cpu {

// Update (r, c) goes to target(r, c), moved by index(r, c) - owned.begin steps. Updates that can
// meet share a row or a column, so rows and columns may be swapped without changing their order.
struct ScatterBlock {
  Block target;
  int64_t step;
  Block index;
  Block updates;
  BlockShape shape;
  int64_t limit;   // Valid indices are below it.
  Range owned;     // Valid indices outside it are left to other threads.
  bool distant;    // The target is not in cache.
  bool shareable;  // A line of adjacent elements and indices. Only that, or whole rows, is shared.
  int64_t next_line;  // From one line of the target to the next that is worth prefetching.

  ScatterBlock part(int64_t row, int64_t column, BlockShape size) const {
    ScatterBlock piece = *this;
    piece.target = target.at(row, column);
    piece.index = index.at(row, column);
    piece.updates = updates.at(row, column);
    piece.shape = size;
    return piece;
  }

  ScatterBlock transposed() const {
    ScatterBlock turned = *this;
    turned.target = target.transposed();
    turned.index = index.transposed();
    turned.updates = updates.transposed();
    turned.shape = shape.transposed();
    return turned;
  }
};

// Returns whether every index was valid.
using ScatterKernel = bool (*)(const ScatterBlock& block);

// The target and the updates have one dtype, which is no 16-bit float unless they replace.
ScatterKernel scatter_kernel(math::Combine combine, DType dtype, DType index);

}  // namespace foothill::cpu
