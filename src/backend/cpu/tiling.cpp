#include "backend/cpu/tiling.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace foothill::cpu {
namespace {

// Elements in a tile. Three staged operands of this size fit the first-level cache.
constexpr int64_t kStagedTile = 2 * kKiB;
constexpr int64_t kDirectTile = kParallelGrain;

// Rows shorter than this are joined, since a kernel call for each would cost more than packing.
constexpr int64_t kShortRow = 48;

// The sides of a tile that one operand crosses: a few cache lines of that operand by a run of the
// others that is long enough for the prefetchers. It fits the second-level cache.
constexpr int64_t kCrossedRowBytes = 256;
constexpr int64_t kCrossedColumns = kKiB;

}  // namespace

// The axis along which some operand is adjacent although it is not along the columns, or
// axes.size() if there is none. Tiles that include that axis use each cache line whole.
size_t Tiling::crossing_axis(const Axes& axes) const {
  for (size_t k = 0; k < operands_.size(); ++k) {
    size_t best = axes.size();
    int64_t smallest = std::abs(columns_.strides[k]);
    for (size_t a = 0; a < axes.size(); ++a) {
      const int64_t stride = std::abs(axes[a].strides[k]);
      if (stride == 0 || stride >= smallest) continue;
      best = a;
      smallest = stride;
    }
    if (best < axes.size()) return best;
  }
  return axes.size();
}

Tiling::Tiling(std::span<const Operand> operands, Order order, bool staged) : operands_(operands) {
  std::array<const Dims*, kMaxLoopOperands> strides{};
  for (size_t k = 0; k < operands.size(); ++k) strides[k] = operands[k].strides();
  Axes axes = axes_of(operands[0].shape(), {strides.data(), operands.size()});
  if (order == Order::kAny) {
    sort_by_stride(axes, 0);
  } else {
    int64_t step = 1;
    for (Axis& axis : axes) axis.strides[kPosition] = std::exchange(step, step * axis.size);
  }
  merge_adjacent(axes);

  columns_ = extract_axis(axes);
  const size_t crossing = crossing_axis(axes);
  const bool short_rows = columns_.size < kShortRow && !axes.empty();
  const bool crossed = crossing < axes.size() && !short_rows;
  size_t row_axis = crossed ? crossing : 0;
  if (short_rows && order == Order::kAny && columns_.size * axes[0].size < kShortRow) {
    row_axis = longest_axis(axes);
  }
  rows_ = extract_axis(axes, row_axis);
  flat_ = short_rows;

  for (size_t k = 0; k < operands.size(); ++k) staged = staged || !is_dense(k);
  const int64_t elements = staged ? kStagedTile : kDirectTile;
  if (crossed) {
    const int64_t side = kCrossedRowBytes / std::max<int64_t>(size_of(operands[0].dtype), 4);
    largest_.rows = std::min(rows_.size, side);
    largest_.columns = std::min(columns_.size, std::max(kCrossedColumns, elements / largest_.rows));
  } else {
    largest_.columns = std::min(columns_.size, elements);
    largest_.rows = rows_.size == 1 ? 1 : std::min(rows_.size, elements / largest_.columns);
  }

  tiles_.push_back(columns_.in_blocks(largest_.columns));
  tiles_.push_back(rows_.in_blocks(largest_.rows));
  tiles_.append({axes.data(), axes.size()});
}

bool Tiling::is_dense(size_t operand) const {
  return (columns_.strides[operand] == 1 || columns_.size == 1) &&
         (!flat_ || rows_.strides[operand] == columns_.size);
}

BlockShape Tiling::Tile::shape() const {
  const BlockShape largest = tiling_.largest_;
  return {
      std::min(largest.rows, tiling_.rows_.size - odometer_.counter(1) * largest.rows),
      std::min(largest.columns, tiling_.columns_.size - odometer_.counter(0) * largest.columns)};
}

Block Tiling::Tile::block(size_t operand) const {
  const Operand& whole = tiling_.operands_[operand];
  return {whole.at(odometer_.offset(operand)), whole.dtype, tiling_.rows_.strides[operand],
          tiling_.columns_.strides[operand]};
}

}  // namespace foothill::cpu
