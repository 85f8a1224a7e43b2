// A line is the elements that differ only along the scattered dimension. Updates never cross from
// one line to another, so threads take whole lines and duplicates keep their order. Where lines
// are too few, threads share one by each owning a range of its elements.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/scatter_kernels.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr size_t kOut = 0;
constexpr size_t kIndex = 1;
constexpr size_t kUpdates = 2;

// A packed panel should fit the first-level cache, or else the second. Beyond the largest size it
// is of no use.
constexpr int64_t kSmallPanelBytes = 32 * kKiB;
constexpr int64_t kPanelBytes = kMiB;
constexpr int64_t kLargestPanelBytes = 4 * kMiB;
// With fewer updates than one for this many elements, packing costs more than it saves.
constexpr int64_t kSparse = 8;
constexpr int64_t kConvertedUpdates = 2 * kKiB;

class Scatterer {
 public:
  Scatterer(const Machine& machine, const Scatter& scatter, const Operand& out,
            const Operand& index, const Operand& updates)
      : machine_(machine),
        operands_{&out, &index, &updates},
        limit_(out.shape()[scatter.dim]),
        step_(out.stride(scatter.dim)),
        along_{index.shape()[scatter.dim],
               {0, index.stride(scatter.dim), updates.stride(scatter.dim)}},
        dtype_(scatter.combine == math::Combine::kReplace ? out.dtype : computed(out.dtype)),
        kernel_(scatter_kernel(scatter.combine, dtype_, index.dtype)) {
    Axes axes =
        axes_of(index.shape(), {out.strides(), index.strides(), updates.strides()}, scatter.dim);
    sort_by_stride(axes, kOut);
    merge_adjacent(axes);
    across_ = extract_axis(axes);
    choose_tasks(iteration_count(axes));
    tasks_.push_back(across_.in_blocks(lines_));
    tasks_.append({axes.data(), axes.size()});
  }

  Outcome run() const {
    const int64_t tasks = iteration_count(tasks_);
    const bool shares_lines = tasks < machine_.pool.threads() &&
                              limit_ * lines_ * size_of(dtype_) > kPanelBytes &&
                              along_.size * lines_ >= 2 * kParallelGrain;
    const int64_t owners = shares_lines ? std::min(limit_, machine_.pool.threads() / tasks) : 1;
    const int64_t share = shares_lines ? ceil_div(limit_, owners) : limit_;
    std::atomic<Outcome> outcome = Outcome::kDone;
    machine_.pool.parallel_for(
        tasks * owners, grain_for(along_.size * lines_), [&](int64_t begin, int64_t end) {
          const int64_t first_task = floor_div(begin, owners);
          Odometer task(tasks_, first_task);
          for (int64_t item = begin, owner = begin - first_task * owners; item < end; ++item) {
            const Range owned{std::min(owner * share, limit_),
                              std::min((owner + 1) * share, limit_)};
            if (!run_task(task, owned)) outcome = Outcome::kBadIndex;
            if (++owner < owners) continue;
            owner = 0;
            task.advance();
          }
        });
    return outcome;
  }

 private:
  bool accumulates_wider() const { return dtype_ != operands_[kOut]->dtype; }
  bool is_sparse() const { return along_.size * kSparse < limit_; }

  // How many lines, in the type that they are combined in, fit in `bytes`.
  int64_t lines_within(int64_t bytes) const { return floor_div(bytes, limit_ * size_of(dtype_)); }

  void choose_tasks(int64_t outer_count) {
    lines_are_columns_ = across_.size > 1 && std::abs(across_.strides[kOut]) < std::abs(step_);
    if (lines_are_columns_) return choose_panels(outer_count);
    packs_ = std::abs(step_) > 1 && !is_sparse() && lines_within(kLargestPanelBytes) > 0;
    if (across_.size == 1) return;
    const bool copies = packs_ || accumulates_wider();
    lines_ =
        std::min(across_.size, copies ? std::max<int64_t>(lines_within(kSmallPanelBytes / 2), 1)
                                      : grain_for(along_.size));
  }

  void choose_panels(int64_t outer_count) {
    // Whole cache lines, and narrow enough to give every thread a panel.
    const int64_t unit = kCacheLine / size_of(operands_[kOut]->dtype);
    const int64_t panels_wanted = ceil_div(machine_.pool.threads(), outer_count);
    const bool expanded_index = across_.strides[kIndex] == 0;
    const bool any_width = (expanded_index || is_sparse()) && !accumulates_wider();
    const int64_t small = lines_within(kSmallPanelBytes);
    const int64_t fitting = small >= 2 * unit ? small : lines_within(kPanelBytes);
    const int64_t widest = any_width ? kParallelGrain : std::max(fitting - fitting % unit, unit);
    lines_ =
        std::min({across_.size, widest, round_up(ceil_div(across_.size, panels_wanted), unit)});
    const bool dense_already = across_.strides[kOut] == 1 && step_ == lines_;
    packs_ = !any_width && !dense_already && lines_within(kLargestPanelBytes) >= lines_;
  }

  // Blocks are described with a line in each row, and turned if lines are the columns.
  template <class T>
  T oriented(const T& block_or_shape) const {
    return lines_are_columns_ ? block_or_shape.transposed() : block_or_shape;
  }

  Block block_of(size_t operand, const Odometer& task) const {
    const Operand& whole = *operands_[operand];
    return oriented(Block{whole.at(task.offset(operand)), whole.dtype, across_.strides[operand],
                          along_.strides[operand]});
  }

  bool run_task(const Odometer& task, Range owned) const {
    const int64_t lines = std::min(lines_, across_.size - task.counter(0) * lines_);
    ScatterBlock block{block_of(kOut, task),
                       step_,
                       block_of(kIndex, task),
                       block_of(kUpdates, task),
                       oriented(BlockShape{lines, along_.size}),
                       limit_,
                       owned,
                       is_sparse() ? 0 : across_.strides[kOut]};
    if (owned.empty()) return true;
    block.target.data += owned.begin * step_ * size_of(block.target.dtype);
    return packs_ || accumulates_wider() ? run_packed(block, lines) : kernel_(block);
  }

  // Works on a dense copy of the owned elements.
  bool run_packed(const ScatterBlock& block, int64_t lines) const {
    const Kernels& kernels = machine_.kernels;
    const BlockShape shape = oriented(BlockShape{lines, block.owned.size()});
    const Scratch scratch(shape.count() * size_of(dtype_));
    const Block dense{scratch.data(), dtype_, shape.columns, 1};
    const Block original =
        oriented(Block{block.target.data, block.target.dtype, across_.strides[kOut], step_});
    ScatterBlock packed = block;
    packed.target = oriented(Block{dense.data, dtype_, oriented(dense).row_stride, 0});
    packed.step = oriented(dense).column_stride;
    packed.next_line = 0;

    // Widening quietens NaNs, which must not happen to elements that no index names.
    bool whole = !is_sparse();
    if (whole) {
      copy_block(kernels, dense, original, shape);
      whole = !accumulates_wider() || !kernels.has_nan(scratch.as<float>(), shape.count());
    }
    if (!whole) cast_indexed(block, packed.target, packed.step);
    const bool valid = packed.updates.dtype == dtype_ ? kernel_(packed) : run_converting(packed);
    if (whole) {
      copy_block(kernels, original, dense, shape);
    } else {
      cast_indexed(packed, block.target, block.step);
    }
    return valid;
  }

  // Widens the updates a tile at a time.
  bool run_converting(const ScatterBlock& block) const {
    alignas(kCacheLine) std::array<float, kConvertedUpdates> tile;
    const int64_t columns = std::min(block.shape.columns, kConvertedUpdates);
    const int64_t rows = kConvertedUpdates / columns;
    bool valid = true;
    for (int64_t r = 0; r < block.shape.rows; r += rows) {
      for (int64_t c = 0; c < block.shape.columns; c += columns) {
        ScatterBlock piece = block;
        piece.shape = {std::min(rows, block.shape.rows - r),
                       std::min(columns, block.shape.columns - c)};
        piece.target = block.target.at(r, c);
        piece.index = block.index.at(r, c);
        piece.updates = {reinterpret_cast<std::byte*>(tile.data()), dtype_, piece.shape.columns, 1};
        copy_block(machine_.kernels, piece.updates, block.updates.at(r, c), piece.shape);
        valid = kernel_(piece) && valid;
      }
    }
    return valid;
  }

  const Machine& machine_;
  std::array<const Operand*, 3> operands_;
  int64_t limit_;  // The output's size along the scattered dimension, and its stride there.
  int64_t step_;
  Axis along_;  // The updates of one line.
  DType dtype_;
  ScatterKernel kernel_;
  Axis across_{};      // From line to line.
  int64_t lines_ = 1;  // In one task.
  bool lines_are_columns_ = false;
  bool packs_ = false;
  Axes tasks_;
};

}  // namespace

Outcome run(const Machine& machine, const Scatter& scatter, Operands operands) {
  const Operand& out = operands[0];
  const Operand& index = operands[2];
  copy_operand(machine, out, operands[1]);
  if (index.count() == 0) return Outcome::kDone;
  if (out.count() == 0) return Outcome::kBadIndex;
  return Scatterer(machine, scatter, out, index, operands[3]).run();
}

}  // namespace foothill::cpu
