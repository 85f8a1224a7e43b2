// A line is the elements that differ only along the scattered dimension. Updates never cross from
// one line to another, so threads take whole lines and duplicates keep their order. Where lines
// are too few, threads share them by each owning a range of their elements.
//
// Nothing else depends on the number of threads. An update thus meets the same instructions
// however many there are, and even a NaN gets the same bits.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/scatter_16_bit.h"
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
constexpr int64_t kEnoughPanels = 8;
// With fewer updates than one for this many elements, packing costs more than it saves.
constexpr int64_t kSparse = 8;
// A task with fewer updates than this would be mostly overhead.
constexpr int64_t kTinyTask = 128;
constexpr int64_t kShortRow = 8;

class Scatterer {
 public:
  Scatterer(const Machine& machine, const Scatter& scatter, const Operand& out,
            const Operand& index, const Operand& updates)
      : machine_(machine),
        combine_(scatter.combine),
        operands_{&out, &index, &updates},
        limit_(out.shape()[scatter.dim]),
        step_(out.stride(scatter.dim)),
        along_{index.shape()[scatter.dim],
               {0, index.stride(scatter.dim), updates.stride(scatter.dim)}},
        dtype_(combine_ == math::Combine::kReplace ? out.dtype : computed(out.dtype)),
        kernel_(scatter_kernel(combine_, dtype_, index.dtype)) {
    tasks_ =
        axes_of(index.shape(), {out.strides(), index.strides(), updates.strides()}, scatter.dim);
    sort_by_stride(tasks_, kOut);
    merge_adjacent(tasks_);
    // The axes that are passed over stay the innermost, so that memory is still gone through once.
    if (!tasks_.empty() && tasks_[0].size * along_.size < kTinyTask)
      across_counter_ = longest_axis(tasks_);
    if (tasks_.empty()) tasks_.push_back(kUnitAxis);
    across_ = tasks_[across_counter_];
    lines_are_columns_ = across_.size > 1 && lines_lie_side_by_side();
    lines_are_columns_ ? choose_panels() : choose_lines();
    tasks_[across_counter_] = across_.in_blocks(lines_);
    const int64_t line_bytes = limit_ * size_of(dtype_);
    // A line that gets many updates soon is in some cache, unless it is long enough to share.
    distant_ = !packs_ && (lines_are_columns_ || is_sparse()) && lines_within(kPanelBytes) < lines_;
    shareable_ = !lines_are_columns_ && step_ == 1 && along_.strides[kIndex] == 1 &&
                 line_bytes > 2 * kLargestPanelBytes;
  }

  Outcome run() const {
    const int64_t tasks = iteration_count(tasks_);
    const bool shares_lines = tasks < machine_.pool.threads() && (shareable_ || by_whole_rows_) &&
                              along_.size * lines_ >= 2 * kParallelGrain;
    const int64_t owners =
        shares_lines ? std::min(limit_, ceil_div(machine_.pool.threads(), tasks)) : 1;
    const int64_t share = ceil_div(limit_, owners);
    std::atomic<Outcome> outcome = Outcome::kDone;
    machine_.pool.parallel_for(
        tasks * owners, grain_for(along_.size * lines_), [&](int64_t begin, int64_t end) {
          const int64_t first_task = floor_div(begin, owners);
          Odometer task(tasks_, first_task);
          for (int64_t item = begin, owner = begin - first_task * owners; item < end; ++item) {
            const Range owned{owner * share, std::min((owner + 1) * share, limit_)};
            if (!owned.empty() && !run_task(task, owned)) outcome = Outcome::kBadIndex;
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

  // In the index, where that tells and the target can be packed to suit it. Else in the target.
  bool lines_lie_side_by_side() const {
    const bool by_index = across_.strides[kIndex] != 0 && along_.strides[kIndex] != 0 &&
                          !is_sparse() &&
                          lines_within(kLargestPanelBytes) >= lines_in_a_cache_line();
    if (by_index) return std::abs(across_.strides[kIndex]) < std::abs(along_.strides[kIndex]);
    return std::abs(across_.strides[kOut]) < std::abs(step_);
  }

  int64_t lines_in_a_cache_line() const {
    return kCacheLine >> size_class(size_of(operands_[kOut]->dtype));
  }

  void choose_lines() {
    // A short line is near enough to itself, however it is strided.
    const bool spread_out =
        std::abs(step_) > 1 && limit_ * std::abs(step_) * size_of(dtype_) > kSmallPanelBytes;
    packs_ = spread_out && !is_sparse() && lines_within(kLargestPanelBytes) > 0;
    if (across_.size == 1) return;
    const bool copies = packs_ || (accumulates_wider() && !is_sparse());
    const int64_t fewest = packs_ && across_.strides[kOut] == 1 ? lines_in_a_cache_line() : 1;
    lines_ = std::min(across_.size, copies ? std::max(lines_within(kSmallPanelBytes / 2), fewest)
                                           : grain_for(along_.size));
  }

  void choose_panels() {
    by_whole_rows_ =
        across_.strides[kIndex] == 0 && across_.size >= kShortRow &&
        (accumulates_wider() || (across_.strides[kOut] == 1 && across_.strides[kUpdates] == 1));
    if (by_whole_rows_) {
      lines_ = across_.size;
      return;
    }
    const int64_t unit = lines_in_a_cache_line();
    const int64_t small = lines_within(kSmallPanelBytes);
    const int64_t fitting = small >= 2 * unit ? small : lines_within(kPanelBytes);
    const int64_t widest = is_sparse() ? kParallelGrain : std::max(fitting - fitting % unit, unit);
    const int64_t panels =
        ceil_div(kEnoughPanels, floor_div(iteration_count(tasks_), across_.size));
    lines_ = std::min({across_.size, widest, round_up(ceil_div(across_.size, panels), unit)});
    const bool dense_already = across_.strides[kOut] == 1 && step_ == lines_;
    packs_ = !is_sparse() && !dense_already && lines_within(kLargestPanelBytes) >= lines_;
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
    const int64_t lines = std::min(lines_, across_.size - task.counter(across_counter_) * lines_);
    ScatterBlock block{block_of(kOut, task),
                       step_,
                       block_of(kIndex, task),
                       block_of(kUpdates, task),
                       oriented(BlockShape{lines, along_.size}),
                       limit_,
                       owned,
                       distant_,
                       shareable_,
                       is_sparse() ? 0 : across_.strides[kOut]};
    block.target.data += owned.begin * step_ * size_of(block.target.dtype);
    if (!accumulates_wider()) return packs_ ? run_packed(block, lines) : kernel_(block);
    if (by_whole_rows_) return accumulate_rows(machine_.kernels, combine_, block);
    return is_sparse() ? accumulate_elements(combine_, block) : run_packed(block, lines);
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

    copy_block(kernels, dense, original, shape);
    const bool had_nan = accumulates_wider() && kernels.has_nan(scratch.as<float>(), shape.count());
    const bool valid = packed.updates.dtype == dtype_ ? kernel_(packed)
                                                      : scatter_widening(kernels, kernel_, packed);
    had_nan ? store_keeping_nans(original, dense, shape)
            : copy_block(kernels, original, dense, shape);
    return valid;
  }

  const Machine& machine_;
  math::Combine combine_;
  std::array<const Operand*, 3> operands_;
  int64_t limit_;  // The output's size along the scattered dimension, and its stride there.
  int64_t step_;
  Axis along_;   // The updates of one line.
  DType dtype_;  // What elements are combined in.
  ScatterKernel kernel_;
  Axes tasks_;
  Axis across_{};  // From line to line within a task.
  size_t across_counter_ = 0;
  int64_t lines_ = 1;  // In one task.
  bool lines_are_columns_ = false;
  bool by_whole_rows_ = false;  // One index serves all the lines.
  bool packs_ = false;
  bool distant_ = false;
  bool shareable_ = false;
};

}  // namespace

Outcome run(const Machine& machine, const Scatter& scatter, Operands operands) {
  const Operand& out = operands[Scatter::kOut];
  const Operand& index = operands[Scatter::kIndex];
  copy_operand(machine, out, operands[Scatter::kBase]);
  if (index.count() == 0) return Outcome::kDone;
  if (out.count() == 0) return Outcome::kBadIndex;
  return Scatterer(machine, scatter, out, index, operands[Scatter::kUpdates]).run();
}

}  // namespace foothill::cpu
