// Loop nests over several operands of one shape.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "base/layout.h"

namespace foothill {

inline constexpr size_t kMaxLoopOperands = 5;

// One number for each operand of a loop, in elements.
using Offsets = std::array<int64_t, kMaxLoopOperands>;

struct Axis {
  int64_t size;
  Offsets strides;

  // The axis that steps over this one in blocks of `length`.
  Axis in_blocks(int64_t length) const;
};

inline constexpr Axis kUnitAxis{1, {}};

// Innermost first.
using Axes = SmallVector<Axis, kUsualMaxRank>;

// The dimensions of `shape` in row-major order, without those of size 1 and without `skipped`.
Axes axes_of(const Dims& shape, std::span<const Dims* const> strides, size_t skipped = kMaxRank);

inline Axes axes_of(const Dims& shape, std::initializer_list<const Dims*> strides,
                    size_t skipped = kMaxRank) {
  return axes_of(shape, {strides.begin(), strides.size()}, skipped);
}

// Puts the axes in the order in which one operand lies in memory. Its repeats go outermost.
void sort_by_stride(Axes& axes, size_t operand);

// Joins neighbours that every operand steps through evenly. The order of elements stays.
void merge_adjacent(Axes& axes);

// Removes and returns one axis, or kUnitAxis if there is no such axis.
inline Axis extract_axis(Axes& axes, size_t position = 0) {
  return position < axes.size() ? axes.extract(position) : kUnitAxis;
}

size_t longest_axis(const Axes& axes);
int64_t iteration_count(const Axes& axes);

// Steps through a loop nest from any iteration on.
class Odometer {
 public:
  explicit Odometer(const Axes& axes, int64_t iteration = 0);

  int64_t offset(size_t operand) const { return offsets_[operand]; }
  int64_t counter(size_t axis) const { return counters_[axis]; }

  // After the last iteration comes the first.
  void advance() {
    for (size_t a = 0; a < axes_.size(); ++a) {
      const Axis& axis = axes_[a];
      const bool wraps = ++counters_[a] == axis.size;
      const int64_t steps = wraps ? 1 - axis.size : 1;
      for (size_t k = 0; k < kMaxLoopOperands; ++k) offsets_[k] += steps * axis.strides[k];
      if (!wraps) return;
      counters_[a] = 0;
    }
  }

 private:
  const Axes& axes_;
  Dims counters_;
  Offsets offsets_{};
};

}  // namespace foothill
