// The tasks of a primitive that treats each line along one dimension by itself. A task has a chunk
// of a few of the output's lines. It lays them side by side, and vectors then go across them.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/machine.h"
#include "base/axes.h"

namespace foothill::cpu {

class LineGroups {
 public:
  // A task's elements, before or after, are about this many.
  static constexpr int64_t kTaskElements = 8 * kKiB;

  struct Task {
    Range chunk;
    int64_t lines;
    Block out;  // This and the next have a row for each position of the whole lines.
    Block source;
  };

  // The source may have further dimensions at its end. No chunk is shorter than `shortest_chunk`.
  // With `prefers_lone_lines`, long lines of adjacent elements are not grouped.
  LineGroups(const Operand& out, const Operand& source, size_t dim, int64_t shortest_chunk,
             bool prefers_lone_lines)
      : out_(out),
        source_(source),
        dim_(dim),
        length_(out.shape()[dim]),
        groups_(axes_of(out.shape(), {out.strides(), source.strides()}, dim)) {
    sort_by_stride(groups_, kOut);
    merge_adjacent(groups_);
    if (groups_.empty()) groups_.push_back(kUnitAxis);
    chosen_ = groups_[0].size >= 4 ? 0 : longest_axis(groups_);
    across_ = groups_[chosen_];
    const int64_t longer = std::max(length_, source.shape()[dim]);
    const bool are_adjacent = std::abs(across_.strides[kOut]) < std::abs(out.stride(dim));
    const int64_t fitting = round_up(ceil_div(kTaskElements, longer), kLineStep);
    lines_ = std::min(across_.size, std::max(fitting, are_adjacent ? kAdjacentLines : kLineStep));
    if (prefers_lone_lines && !are_adjacent && length_ >= kShortestLoneLine) lines_ = 1;
    groups_[chosen_] = across_.in_blocks(lines_);
    const int64_t pieces = std::max<int64_t>(longer * lines_ / kTaskElements, 1);
    chunk_ = std::min(std::max(ceil_div(length_, pieces), shortest_chunk), length_);
  }

  int64_t most_lines() const { return lines_; }
  int64_t longest_chunk() const { return chunk_; }
  int64_t task_count() const { return ceil_div(length_, chunk_) * iteration_count(groups_); }

  // Neighbouring tasks have the same chunk.
  void for_each_task(int64_t begin, int64_t end, FunctionRef<void(const Task&)> work) const {
    const int64_t groups = iteration_count(groups_);
    Odometer group(groups_, begin % groups);
    for (int64_t task = begin; task < end; ++task, group.advance()) {
      const int64_t first = floor_div(task, groups) * chunk_;
      const auto block_of = [&](const Operand& operand, size_t k) {
        return Block{operand.at(group.offset(k)), operand.dtype, operand.stride(dim_),
                     across_.strides[k]};
      };
      work({{first, std::min(first + chunk_, length_)},
            std::min(lines_, across_.size - group.counter(chosen_) * lines_),
            block_of(out_, kOut),
            block_of(source_, kSource)});
    }
  }

 private:
  enum : uint8_t { kOut, kSource };
  static constexpr int64_t kLineStep = 16;
  static constexpr int64_t kAdjacentLines = 128;
  static constexpr int64_t kShortestLoneLine = 256;

  const Operand& out_;
  const Operand& source_;
  size_t dim_;
  int64_t length_;
  Axes groups_;
  size_t chosen_;
  Axis across_{};
  int64_t lines_;
  int64_t chunk_;
};

}  // namespace foothill::cpu
