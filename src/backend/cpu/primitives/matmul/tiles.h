// The tile kernels of one dtype, and the sizes of the blocks that suit them, for matrix products
// and convolutions alike.
#pragma once

#include <algorithm>

#include "backend/cpu/tables/matmul.h"
#include "base/arithmetic.h"
#include "base/layout.h"

namespace foothill::cpu {

// The size of the fewest equal pieces of at most about `most`, as a multiple of `step`.
inline int64_t piece_size(int64_t whole, int64_t most, int64_t step = 1) {
  return round_up(ceil_div(whole, ceil_div(whole, most)), step);
}

inline Range piece(int64_t number, int64_t size, int64_t whole) {
  return {number * size, std::min((number + 1) * size, whole)};
}

// Complex numbers are multiplied as reals: a row of a is twice as long, and each element of b
// becomes a matrix of 2 by 2.
class Tiles {
 public:
  Tiles(const Kernels& all, DType type);

  // k is cut into pieces of this depth, which alone decides how sums are rounded.
  int64_t depth_for(int64_t k) const;
  // Of a block of b that has this depth, and stays in the second-level cache.
  int64_t most_columns(int64_t depth) const;

  // The panels for a b of this shape, still without memory.
  Panels panels_for(BlockShape shape) const;
  int64_t bytes_of(const Panels& panels, int64_t count) const;
  Panels from_row(Panels panels, int64_t row) const;
  void pack(const Panels& out, const Block& in, BlockShape shape) const;
  // From a multiple of the panels' width on.
  RightFactor factor(const Panels& panels, int64_t row = 0, int64_t column = 0) const;

  // For an a with strides.
  void multiply(const TileProduct& product) const;

  DType dtype;
  int64_t size;
  int64_t parts;  // 2 for complex numbers.
  const TileKernels& kernels;
  int64_t columns;  // Of a tile.

 private:
  const Kernels& all_;
};

// Nothing, unless its rows or its columns are adjacent.
inline Upcoming upcoming(const Block& block, BlockShape shape) {
  const int64_t size = size_of(block.dtype);
  if (block.column_stride == 1) {
    return {block.data, shape.rows, shape.columns * size, block.row_stride * size};
  }
  return block.row_stride == 1 ? upcoming(block.transposed(), shape.transposed()) : Upcoming{};
}

inline LeftFactor left_factor(const Block& a) { return {a.data, a.row_stride, a.column_stride}; }

}  // namespace foothill::cpu
