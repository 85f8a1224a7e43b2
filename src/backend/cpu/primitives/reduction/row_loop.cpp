#include "backend/cpu/primitives/reduction/row_loop.h"

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr size_t kSource = 1;
constexpr size_t kPosition = kMaxRowOperands;
constexpr int64_t kBatchElements = 4 * kKiB;
// Where rows lie side by side, a batch takes whole cache lines of them unless that is this much.
constexpr int64_t kLargestCrossingBatch = kMiB;

// How one row of an operand lies in memory.
struct Row {
  int64_t length = 1;
  int64_t stride = 1;
  bool is_even = true;  // Whether that one stride describes it.

  Row() = default;
  Row(const Layout& layout, size_t first_dim) {
    for (size_t d = layout.rank(); d-- > first_dim;) {
      if (layout.shape[d] == 1) continue;
      if (length == 1) stride = layout.strides[d];
      is_even = is_even && layout.strides[d] == stride * length;
      length *= layout.shape[d];
    }
  }

  bool is_dense() const { return is_even && stride == 1; }
};

class RowLoop {
 public:
  RowLoop(const Kernels& kernels, std::span<const RowOperand> operands, size_t row_rank,
          int64_t fewest_rows)
      : kernels_(kernels), operands_(operands), outer_rank_(operands[0].operand.rank() - row_rank) {
    find_rows();
    choose_batches(fewest_rows);
    for (size_t k = 0; k < operands.size(); ++k) choose_stage(k);
  }

  int64_t batch_count() const { return iteration_count(batches_); }
  int64_t batch_elements() const { return batch_rows_ * rows_[kSource].length; }

  void run(int64_t begin, int64_t end, FunctionRef<void(const RowBatch&)> kernel) const {
    const Scratch scratch(scratch_bytes_);
    std::array<const std::byte*, kMaxRowOperands> staged_from{};
    Odometer at(batches_, begin);
    for (int64_t number = begin; number < end; ++number, at.advance()) {
      RowBatch batch{{},
                     std::min(batch_rows_, along_.size - at.counter(0) * batch_rows_),
                     at.offset(kPosition),
                     along_.strides[kPosition]};
      for (size_t k = 0; k < operands_.size(); ++k) {
        Block& block = batch.blocks[k];
        const Block own = own_block(k, at);
        block = own;
        if (stages_[k].place == Place::kOwn) continue;
        block = stages_[k].place == Place::kOutput ? batch.blocks[0] : staged_block(k, scratch);
        if (operands_[k].is_output) continue;
        // A weight that all rows share is staged once.
        const bool is_shared = k != kSource && own.row_stride == 0;
        if (is_shared) block.row_stride = 0;
        if (is_shared && std::exchange(staged_from[k], own.data) == own.data) continue;
        move(k, own, block, is_shared ? 1 : batch.rows);
      }
      kernel(batch);
      for (size_t k = 0; k < operands_.size(); ++k) {
        if (!operands_[k].is_output || stages_[k].place == Place::kOwn) continue;
        move(k, own_block(k, at), batch.blocks[k], batch.rows);
      }
    }
  }

 private:
  enum class Place : uint8_t { kOwn, kScratch, kOutput };

  struct Stage {
    Place place = Place::kOwn;
    int64_t offset = 0;
    int64_t pitch = 0;
  };

  void find_rows() {
    const Dims& shape = operands_[0].operand.shape();
    int64_t position_stride = 1;
    for (size_t d = outer_rank_; d-- > 0; position_stride *= shape[d]) {
      if (shape[d] == 1) continue;
      Axis& axis = batches_.emplace_back(shape[d], Offsets{});
      for (size_t k = 0; k < operands_.size(); ++k) {
        axis.strides[k] = operands_[k].operand.stride(d);
      }
      axis.strides[kPosition] = position_stride;
    }
    if (batches_.size() > 1) {
      sort_by_stride(batches_, kSource);
      merge_adjacent(batches_);
    }
    if (batches_.empty()) batches_.push_back(kUnitAxis);
    along_ = batches_[0];
    for (size_t k = 0; k < operands_.size(); ++k) {
      rows_[k] = Row(*operands_[k].operand.layout, outer_rank_);
    }
  }

  void choose_batches(int64_t fewest_rows) {
    const int64_t length = rows_[kSource].length;
    int64_t rows = std::max(ceil_div(kBatchElements, length), fewest_rows);
    for (size_t k = 0; k <= kSource; ++k) {
      if (std::abs(along_.strides[k]) != 1) continue;
      const int64_t line = kCacheLine / size_of(operands_[k].operand.dtype);
      if (line * length <= kLargestCrossingBatch) rows = round_up(rows, line);
    }
    batch_rows_ = std::min(rows, along_.size);
    batches_[0] = along_.in_blocks(batch_rows_);
  }

  void choose_stage(size_t k) {
    const auto& [operand, dtype, is_output] = operands_[k];
    if (operand.dtype == dtype && rows_[k].is_dense()) return;
    const bool is_output_free =
        stages_[0].place == Place::kScratch || operand.data != operands_[0].operand.data;
    if (k == kSource && dtype == operands_[0].dtype && rows_[k].length == rows_[0].length &&
        is_output_free) {
      stages_[k].place = Place::kOutput;
      return;
    }
    const int64_t length = rows_[k].length;
    const int64_t pitch = length * size_of(dtype) < 512 ? length : padded_pitch(length, dtype);
    stages_[k] = {Place::kScratch, scratch_bytes_, pitch};
    scratch_bytes_ += round_up(batch_rows_ * pitch * size_of(dtype), kCacheLine);
  }

  Block own_block(size_t k, const Odometer& at) const {
    const Operand& operand = operands_[k].operand;
    return {operand.at(at.offset(k)), operand.dtype, along_.strides[k], rows_[k].stride};
  }

  Block staged_block(size_t k, const Scratch& scratch) const {
    return {scratch.data() + stages_[k].offset, operands_[k].dtype, stages_[k].pitch, 1};
  }

  // An input goes to its stage, and an output comes from there.
  void move(size_t k, const Block& own, const Block& staged, int64_t rows) const {
    const bool is_output = operands_[k].is_output;
    if (rows_[k].is_even) {
      return copy_block(kernels_, is_output ? own : staged, is_output ? staged : own,
                        {rows, rows_[k].length});
    }
    const Layout& whole = *operands_[k].operand.layout;
    Layout own_layout{{rows}, {own.row_stride}};
    for (size_t d = outer_rank_; d < whole.rank(); ++d) {
      own_layout.shape.push_back(whole.shape[d]);
      own_layout.strides.push_back(whole.strides[d]);
    }
    Layout staged_layout = Layout::row_major(own_layout.shape);
    staged_layout.strides[0] = staged.row_stride;
    const Operand there{own.data, own.dtype, &own_layout};
    const Operand here{staged.data, staged.dtype, &staged_layout};
    copy_serially(kernels_, is_output ? there : here, is_output ? here : there);
  }

  const Kernels& kernels_;
  std::span<const RowOperand> operands_;
  size_t outer_rank_;
  std::array<Row, kMaxRowOperands> rows_;
  std::array<Stage, kMaxRowOperands> stages_;
  Axis along_;  // The rows of a batch follow each other along this.
  int64_t batch_rows_ = 0;
  Axes batches_;
  int64_t scratch_bytes_ = 0;
};

}  // namespace

void for_each_row_batch(const Machine& machine, std::span<const RowOperand> operands,
                        size_t row_rank, FunctionRef<void(const RowBatch&)> kernel,
                        int64_t fewest_rows) {
  const RowLoop loop(machine.kernels, operands, row_rank, fewest_rows);
  machine.pool.parallel_for(loop.batch_count(), grain_for(loop.batch_elements()),
                            [&](int64_t begin, int64_t end) { loop.run(begin, end, kernel); });
}

}  // namespace foothill::cpu
