// The loops around the tile kernels, for matrix products and convolutions alike. Callers differ
// only in where the panels come from.
#pragma once

#include <algorithm>

#include "backend/cpu/memory.h"
#include "backend/cpu/tables/matmul.h"
#include "base/arithmetic.h"
#include "base/function_ref.h"
#include "base/layout.h"

namespace foothill::cpu {

// The size of the fewest equal pieces of at most about `most`, as a multiple of `step`.
inline int64_t piece_size(int64_t whole, int64_t most, int64_t step = 1) {
  return round_up(ceil_div(whole, ceil_div(whole, most)), step);
}

// The tile kernel of one dtype.
struct Tiles : TileKernel {
  Tiles(const Kernels& kernels, DType type)
      : TileKernel(kernels.matmul->tile[ordinal(type)]), dtype(type), size(size_of(type)) {}

  // Of a block of b's panels that has this depth, and stays in the second-level cache.
  int64_t most_columns(int64_t depth) const {
    constexpr int64_t kBlockBytes = 152 * kKiB;
    return std::clamp<int64_t>(floor_div(kBlockBytes, depth * size * columns), 1, 32) * columns;
  }

  DType dtype;
  int64_t size;
};

// One thread's products. A panel of a stays in the first-level cache while a block of b's panels
// passes from the second.
class PanelMultiplier {
 public:
  // a's panels for a piece of k. The one that begins at a row is at data + row * row_bytes.
  struct Left {
    const std::byte* data;
    int64_t row_bytes;
  };
  using FindLeft = FunctionRef<Left(Range piece)>;
  using PackRight = FunctionRef<void(std::byte* panels, Range piece, Range columns)>;

  // k is cut into pieces of `depth`, which alone decides how sums are rounded. No product has more
  // than `columns`.
  PanelMultiplier(const Tiles& tiles, int64_t depth, int64_t columns)
      : tiles_(tiles),
        depth_(depth),
        block_columns_(piece_size(columns, tiles.most_columns(depth), tiles.columns)),
        block_(block_columns_ * depth * tiles.size + kPanelOverrun) {}

  int64_t block_columns() const { return block_columns_; }

  // sums = a @ b over a range of k, plus the sums themselves if `accumulate`. They have the tiles'
  // dtype, and adjacent columns.
  void multiply(const Block& sums, BlockShape shape, Range k, bool accumulate, FindLeft find_left,
                PackRight pack_right) const {
    for (int64_t done = k.begin; done < k.end; done += depth_, accumulate = true) {
      const Range piece{done, std::min(done + depth_, k.end)};
      const Left left = find_left(piece);
      for (int64_t first = 0; first < shape.columns; first += block_columns_) {
        const int64_t count = std::min(block_columns_, shape.columns - first);
        pack_right(block_.data(), piece, {first, first + count});
        multiply_block(sums.at(0, first), {shape.rows, count}, left, piece.size(), accumulate);
      }
    }
  }

 private:
  void multiply_block(const Block& sums, BlockShape shape, Left left, int64_t depth,
                      bool accumulate) const {
    for (int64_t row = 0; row < shape.rows; row += tiles_.rows) {
      for (int64_t column = 0; column < shape.columns; column += tiles_.columns) {
        tiles_.multiply(sums.at(row, column),
                        {std::min(tiles_.rows, shape.rows - row),
                         std::min(tiles_.columns, shape.columns - column)},
                        left.data + row * left.row_bytes,
                        block_.data() + column * depth * tiles_.size, depth, accumulate);
      }
    }
  }

  const Tiles& tiles_;
  int64_t depth_;
  int64_t block_columns_;
  Scratch block_;
};

}  // namespace foothill::cpu
