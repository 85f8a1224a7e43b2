#include <algorithm>
#include <array>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/attention.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr size_t kOperands = 4;
constexpr int64_t kTileElements = 2048;

// Goes through tiles of whole rows, and stages those that are not adjacent floats.
class Rotation {
 public:
  Rotation(const Kernels& kernels, RotateKernel kernel, Operands operands)
      : kernels_(kernels),
        kernel_(kernel),
        operands_(operands),
        last_(operands[Rotate::kOut].rank() - 1),
        columns_(operands[Rotate::kOut].shape()[last_]),
        tiles_(axes_of(operands[Rotate::kOut].shape(),
                       {operands[Rotate::kOut].strides(), operands[Rotate::kX].strides(),
                        operands[Rotate::kCos].strides(), operands[Rotate::kSin].strides()},
                       last_)) {
    merge_adjacent(tiles_);
    if (tiles_.empty()) tiles_.push_back(kUnitAxis);
    rows_ = tiles_[0];
    tile_rows_ = std::min(rows_.size, ceil_div(kTileElements, columns_));
    tiles_[0] = rows_.in_blocks(tile_rows_);
  }

  int64_t tile_count() const { return iteration_count(tiles_); }
  int64_t tile_elements() const { return tile_rows_ * columns_; }

  void operator()(int64_t begin, int64_t end) const {
    const int64_t tile_bytes = tile_elements() * size_of(DType::kF32);
    const bool stages = is_staged(0) || is_staged(1) || is_staged(2) || is_staged(3);
    const Scratch scratch(stages ? tile_bytes * int64_t{kOperands} : 0);
    Odometer tile(tiles_, begin);
    for (; begin < end; ++begin, tile.advance()) {
      const BlockShape shape{std::min(tile_rows_, rows_.size - tile.counter(0) * tile_rows_),
                             columns_};
      std::array<Block, kOperands> dense;
      for (size_t k = 0; k < kOperands; ++k) {
        dense[k] = block(tile, k);
        if (!is_staged(k)) continue;
        dense[k] = {scratch.data() + k * tile_bytes, DType::kF32, columns_, 1};
        if (k != 0) copy_block(kernels_, dense[k], block(tile, k), shape);
      }
      kernel_(dense, shape);
      if (is_staged(0)) copy_block(kernels_, block(tile, 0), dense[0], shape);
    }
  }

 private:
  bool is_staged(size_t k) const {
    return operands_[k].dtype != DType::kF32 || operands_[k].stride(last_) != 1;
  }

  Block block(const Odometer& tile, size_t k) const {
    const Operand& operand = operands_[k];
    return {operand.at(tile.offset(k)), operand.dtype, rows_.strides[k], operand.stride(last_)};
  }

  const Kernels& kernels_;
  RotateKernel kernel_;
  Operands operands_;
  size_t last_;
  int64_t columns_;
  Axes tiles_;
  Axis rows_{};
  int64_t tile_rows_ = 0;
};

}  // namespace

Outcome run(const Machine& machine, const Rotate& rotate, Operands operands) {
  if (operands[Rotate::kOut].count() == 0) return Outcome::kDone;
  const AttentionKernels& table = *machine.kernels.attention;
  const Rotation rotation(machine.kernels,
                          rotate.interleaved ? table.rotate_neighbours : table.rotate_halves,
                          operands);
  machine.pool.parallel_for(rotation.tile_count(), grain_for(rotation.tile_elements()), rotation);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
