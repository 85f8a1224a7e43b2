// Slices are taken in groups, and a group's elements in blocks. A group that fits the cache is
// summed and scaled by one thread in one go. Otherwise its blocks are summed in parts, whose
// borders depend on the shape alone, so that the sums do not depend on the threads.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr size_t kOut = 0;
constexpr size_t kIn = 1;

constexpr int64_t kBlockElements = 8 * kKiB;
constexpr int64_t kCachedGroupElements = 128 * kKiB;
constexpr int64_t kMostSlicesInGroup = 2 * kKiB;
// Vectors are wasted on fewer elements in a run, or slices in a row, than these.
constexpr int64_t kShortRun = 32;
constexpr int64_t kFewSlices = 16;
// Work is cut into about this many tasks, if it is large enough.
constexpr int64_t kEnoughTasks = 64;

class SliceScaler {
 public:
  SliceScaler(const Machine& machine, const ScaleSlices& scale, const Operand& out,
              const Operand& in)
      : machine_(machine), limit_(scale.limit), operands_{&out, &in} {
    slices_ = {in.shape()[scale.dim], {out.stride(scale.dim), in.stride(scale.dim)}};
    Axes axes = axes_of(in.shape(), {out.strides(), in.strides()}, scale.dim);
    sort_by_stride(axes, kIn);
    merge_adjacent(axes);
    const bool tiny_blocks = !axes.empty() && axes[0].size < kShortRun &&
                             axes[0].size * slices_.size < kShortRun * kFewSlices;
    run_ = extract_axis(axes, tiny_blocks ? longest_axis(axes) : 0);
    slice_elements_ = run_.size * iteration_count(axes);
    choose_block_shape();
    blocks_.push_back(run_.in_blocks(run_length_));
    blocks_.append({axes.data(), axes.size()});
    // A long run that was picked over short inner axes must not make several passes over memory.
    if (tiny_blocks) std::rotate(blocks_.begin(), blocks_.begin() + 1, blocks_.end());
    run_counter_ = tiny_blocks ? blocks_.size() - 1 : 0;
  }

  void run() const {
    const int64_t groups = ceil_div(slices_.size, group_size_);
    const int64_t group_elements = slice_elements_ * group_size_;
    const bool fills_threads = groups >= kEnoughTasks || (groups >= kEnoughTasks / 8 &&
                                                          group_elements <= kCachedGroupElements);
    const int64_t parts = fills_threads || group_elements <= kBlockElements
                              ? 1
                              : std::min({ceil_div(kEnoughTasks, groups), iteration_count(blocks_),
                                          ceil_div(group_elements, 2 * kBlockElements)});
    if (parts == 1) {
      machine_.pool.parallel_for(groups, grain_for(group_elements),
                                 [&](int64_t begin, int64_t end) { run_whole_groups(begin, end); });
    } else {
      run_in_parts(groups, parts);
    }
  }

 private:
  void choose_block_shape() {
    const bool interleaved = std::abs(slices_.strides[kIn]) < std::abs(run_.strides[kIn]);
    slices_are_rows_ = slices_.size < kFewSlices || (run_.size >= kShortRun && !interleaved);
    if (!slices_are_rows_) {
      group_size_ = interleaved
                        ? kMostSlicesInGroup
                        : std::max(floor_div(kBlockElements / 2, slice_elements_), kFewSlices * 4);
    } else {
      group_size_ = interleaved ? kFewSlices : ceil_div(kBlockElements / 4, slice_elements_);
    }
    group_size_ = std::min({group_size_, kMostSlicesInGroup, slices_.size});
    run_length_ = std::min(run_.size, floor_div(kBlockElements, group_size_));
    kernels_ = &(slices_are_rows_ ? machine_.kernels.row_slices
                                  : machine_.kernels.column_slices)[ordinal(operands_[kIn]->dtype)];
  }

  Range slices_of(int64_t group) const {
    return {group * group_size_, std::min((group + 1) * group_size_, slices_.size)};
  }

  // Blocks are described with a slice in each row, and turned if the kernels want them so.
  template <class T>
  T oriented(const T& block_or_shape) const {
    return slices_are_rows_ ? block_or_shape : block_or_shape.transposed();
  }

  Block block_of(size_t operand, const Odometer& block, int64_t slice) const {
    const Operand& whole = *operands_[operand];
    return oriented(Block{whole.at(block.offset(operand) + slice * slices_.strides[operand]),
                          whole.dtype, slices_.strides[operand], run_.strides[operand]});
  }

  BlockShape shape_of(const Odometer& block, int64_t slices) const {
    const int64_t length = run_.size - block.counter(run_counter_) * run_length_;
    return oriented(BlockShape{slices, std::min(run_length_, length)});
  }

  // The block itself if its columns are adjacent, else its place in the tile.
  static Block dense_place(const Block& block, BlockShape shape, std::byte* tile) {
    if (block.column_stride == 1 || shape.columns == 1) return block;
    return {tile, block.dtype, shape.columns, 1};
  }

  Block dense_copy(const Block& block, BlockShape shape, std::byte* tile) const {
    const Block dense = dense_place(block, shape, tile);
    if (dense.data == tile) copy_block(machine_.kernels, dense, block, shape);
    return dense;
  }

  void sum(Range slices, Range blocks, double* sums, std::byte* tile) const {
    std::fill_n(sums, slices.size(), 0.0);
    Odometer block(blocks_, blocks.begin);
    for (int64_t left = blocks.size(); left > 0; --left, block.advance()) {
      const BlockShape shape = shape_of(block, slices.size());
      kernels_->sum[limit_.p](sums, dense_copy(block_of(kIn, block, slices.begin), shape, tile),
                              shape);
    }
  }

  void turn_sums_into_factors(double* sums, int64_t count) const {
    machine_.kernels.sums_to_factors[limit_.p](sums, count, limit_.max_norm);
  }

  // A slice with a NaN has to keep its very bits. Among columns, a factor of 1 is cheaper to apply
  // than to step around.
  bool is_untouched(double factor) const {
    return std::isnan(factor) || (slices_are_rows_ && factor == 1);
  }

  // From a block to the one that is read from memory next: the next group's if this one is in
  // cache.
  int64_t distance_to_next_read(bool cached) const {
    return cached             ? group_size_ * slices_.strides[kIn]
           : slices_are_rows_ ? kStreamAhead
                              : run_.strides[kIn];
  }

  void scale(Range slices, Range blocks, const double* factors, std::byte* tile) const {
    const bool in_place = operands_[kOut]->data == operands_[kIn]->data;
    const int64_t ahead =
        distance_to_next_read(slice_elements_ * group_size_ <= kCachedGroupElements);
    for (int64_t first = 0, end = 0; first < slices.size(); first = end) {
      const bool untouched = is_untouched(factors[first]);
      while (end < slices.size() && is_untouched(factors[end]) == untouched) ++end;
      if (untouched && in_place) continue;
      Odometer block(blocks_, blocks.begin);
      for (int64_t left = blocks.size(); left > 0; --left, block.advance()) {
        const BlockShape shape = shape_of(block, end - first);
        const Block out = block_of(kOut, block, slices.begin + first);
        const Block in = block_of(kIn, block, slices.begin + first);
        if (untouched) {
          copy_block(machine_.kernels, out, in, shape);
          continue;
        }
        const Block result = dense_place(out, shape, tile);
        kernels_->scale(result, dense_copy(in, shape, tile), shape, factors + first, ahead);
        if (result.data == tile) copy_block(machine_.kernels, out, result, shape);
      }
    }
  }

  // None is needed if the blocks of both operands have adjacent columns.
  int64_t tile_bytes() const {
    const Offsets& strides = (slices_are_rows_ ? run_ : slices_).strides;
    if (strides[kOut] == 1 && strides[kIn] == 1) return 0;
    return group_size_ * run_length_ * size_of(operands_[kIn]->dtype);
  }

  void run_whole_groups(int64_t first_group, int64_t end_group) const {
    const Scratch tile(tile_bytes());
    alignas(kCacheLine) std::array<double, kMostSlicesInGroup> factors;
    const Range blocks{0, iteration_count(blocks_)};
    for (int64_t group = first_group; group < end_group; ++group) {
      const Range slices = slices_of(group);
      sum(slices, blocks, factors.data(), tile.data());
      turn_sums_into_factors(factors.data(), slices.size());
      scale(slices, blocks, factors.data(), tile.data());
    }
  }

  void run_in_parts(int64_t groups, int64_t parts) const {
    // A row of sums for each part. The first row then becomes the factors.
    const int64_t pitch = round_up(slices_.size, kCacheLine / sizeof(double));
    const Scratch table(parts * pitch * int64_t{sizeof(double)});
    auto* sums = table.as<double>();
    const int64_t blocks = iteration_count(blocks_);
    const auto for_each_task = [&](const auto& work) {
      machine_.pool.parallel_for(parts * groups, 1, [&](int64_t begin, int64_t end) {
        const Scratch tile(tile_bytes());
        for (int64_t task = begin; task < end; ++task) {
          const int64_t part = task / groups;
          work(part, slices_of(task % groups),
               Range{blocks * part / parts, blocks * (part + 1) / parts}, tile.data());
        }
      });
    };
    for_each_task([&](int64_t part, Range slices, Range own_blocks, std::byte* tile) {
      sum(slices, own_blocks, sums + part * pitch + slices.begin, tile);
    });
    for (int64_t part = 1; part < parts; ++part) {
      for (int64_t slice = 0; slice < slices_.size; ++slice)
        sums[slice] += sums[part * pitch + slice];
    }
    turn_sums_into_factors(sums, slices_.size);
    for_each_task([&](int64_t /*part*/, Range slices, Range own_blocks, std::byte* tile) {
      scale(slices, own_blocks, sums + slices.begin, tile);
    });
  }

  const Machine& machine_;
  math::NormLimit limit_;
  std::array<const Operand*, 2> operands_;
  Axis slices_{};
  Axis run_{};   // The axis within a slice that blocks extend along.
  Axes blocks_;  // Steps through the blocks of a group.
  size_t run_counter_ = 0;
  int64_t slice_elements_ = 0;
  bool slices_are_rows_ = true;
  int64_t group_size_ = 1;
  int64_t run_length_ = 1;
  const SliceKernels* kernels_ = nullptr;
};

bool are_crossed(const Operand& out, const Operand& in) {
  Axes axes = axes_of(out.shape(), {out.strides(), in.strides()});
  sort_by_stride(axes, kOut);
  return !axes.empty() && axes[0].strides[kOut] == 1 && axes[0].strides[kIn] != 1;
}

}  // namespace

Outcome run(const Machine& machine, const ScaleSlices& scale, Operands operands) {
  const Operand& out = operands[kOut];
  if (out.count() == 0) return Outcome::kDone;
  // Where the two lie differently in memory, one transposition is cheaper than strided blocks.
  const bool crossed = out.data != operands[kIn].data && are_crossed(out, operands[kIn]);
  if (crossed) copy_operand(machine, out, operands[kIn]);
  SliceScaler(machine, scale, out, crossed ? out : operands[kIn]).run();
  return Outcome::kDone;
}

}  // namespace foothill::cpu
