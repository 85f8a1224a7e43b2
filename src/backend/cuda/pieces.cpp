#include "backend/cuda/pieces.h"

#include <algorithm>
#include <cstdlib>

namespace foothill::cuda {
namespace {

// Cuts at a multiple of this keep packets aligned.
constexpr int64_t kCutGrain = 256;

// Below these lengths, a second launch for the rows' tails costs more than packets save, and tiles
// are mostly empty.
constexpr int64_t kLongRow = 1024;
constexpr int64_t kShortestTiledSide = 16;

// Elements [begin, end) of one axis.
Piece part_of(Piece piece, size_t axis, int64_t begin, int64_t end) {
  for (size_t k = 0; k < kMaxLoopOperands; ++k) {
    piece.origin[k] += begin * piece.axes[axis].strides[k];
  }
  piece.axes[axis].size = end - begin;
  if (end - begin == 1 && piece.axes.size() > 1) piece.axes.extract(axis);
  return piece;
}

class Cutter {
 public:
  Cutter(int64_t limit, std::span<const LoopOperand> operands, int64_t width,
         FunctionRef<void(const Piece&)> launch)
      : limit_(limit), operands_(operands), width_(width), launch_(launch) {}

  void cut(const Piece& piece) const {
    const size_t axis = axis_to_halve(piece.axes);
    if (axis == piece.axes.size()) return launch_in_best_form(piece);
    const int64_t size = piece.axes[axis].size;
    const int64_t half = size / 2 - (size > 2 * kCutGrain ? size / 2 % kCutGrain : 0);
    cut(part_of(piece, axis, 0, half));
    cut(part_of(piece, axis, half, size));
  }

 private:
  // axes.size() if the count and every offset are within the limit.
  size_t axis_to_halve(const Axes& axes) const {
    for (size_t k = 0; k < operands_.size(); ++k) {
      const auto extent = [k](const Axis& a) { return (a.size - 1) * std::abs(a.strides[k]); };
      int64_t reach = 0;
      for (const Axis& axis : axes) reach += extent(axis);
      if (reach <= limit_) continue;
      const auto narrower = [&](const Axis& a, const Axis& b) { return extent(a) < extent(b); };
      return std::max_element(axes.begin(), axes.end(), narrower) - axes.begin();
    }
    return iteration_count(axes) <= limit_ ? axes.size() : axes.size() - 1;
  }

  bool suits_packets(const Piece& piece) const {
    const int64_t columns = piece.axes[0].size;
    if (width_ == 1 || (columns % width_ != 0 && columns < kLongRow)) return false;
    for (size_t k = 0; k < operands_.size(); ++k) {
      const LoopOperand& operand = operands_[k];
      const int64_t step = piece.axes[0].strides[k];
      if (std::abs(step) * width_ > limit_) return false;
      if (operand.data == nullptr || (step == 0 && k > 0)) continue;
      const int64_t alignment = std::min(width_ * operand.element_size, kPacketBytes);
      const auto aligned = [&](const Axis& outer) {
        return outer.strides[k] * operand.element_size % alignment == 0;
      };
      const std::byte* first = operand.data + piece.origin[k] * operand.element_size;
      if (step != 1 || reinterpret_cast<uintptr_t>(first) % alignment != 0 ||
          !std::all_of(piece.axes.begin() + 1, piece.axes.end(), aligned)) {
        return false;
      }
    }
    return true;
  }

  // The axis along which some input is closer together than along the first, or 0.
  size_t crossing_axis(const Axes& axes) const {
    for (size_t k = 1; k < operands_.size() && axes[0].size >= kShortestTiledSide; ++k) {
      size_t best = 0;
      for (size_t a = 1; a < axes.size() && operands_[k].data != nullptr; ++a) {
        const int64_t stride = std::abs(axes[a].strides[k]);
        if (stride != 0 && stride < std::abs(axes[best].strides[k])) best = a;
      }
      if (best != 0 && axes[best].size >= kShortestTiledSide) return best;
    }
    return 0;
  }

  void launch_in_best_form(Piece piece) const {
    if (suits_packets(piece)) {
      const int64_t columns = piece.axes[0].size;
      const int64_t whole = columns - columns % width_;
      if (whole < columns) launch_(part_of(piece, 0, whole, columns));
      piece.kind = Piece::Kind::kPackets;
      piece.axes[0].size = whole / width_;
      for (int64_t& stride : piece.axes[0].strides) stride *= width_;
    } else if (const size_t crossing = crossing_axis(piece.axes); crossing != 0) {
      piece.kind = Piece::Kind::kTiles;
      std::swap(piece.axes[1], piece.axes[crossing]);
    }
    launch_(piece);
  }

  int64_t limit_;
  std::span<const LoopOperand> operands_;
  int64_t width_;
  FunctionRef<void(const Piece&)> launch_;
};

}  // namespace

void for_each_piece(const Gpu& gpu, const Dims& shape, std::span<const LoopOperand> operands,
                    int64_t width, FunctionRef<void(const Piece&)> launch) {
  if (element_count(shape) == 0) return;
  std::array<const Dims*, kMaxLoopOperands> strides{};
  for (size_t k = 0; k < operands.size(); ++k) strides[k] = operands[k].strides;
  Axes axes = axes_of(shape, {strides.data(), operands.size()});
  sort_by_stride(axes, 0);
  merge_adjacent(axes);
  if (axes.empty()) axes.push_back(kUnitAxis);
  Cutter(gpu.narrow_limit(), operands, width, launch).cut({Piece::Kind::kElements, axes, {}});
}

}  // namespace foothill::cuda
