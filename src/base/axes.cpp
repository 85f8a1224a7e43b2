#include "base/axes.h"

#include <algorithm>
#include <cstdlib>

#include "base/arithmetic.h"

namespace foothill {

Axis Axis::in_blocks(int64_t length) const {
  Axis blocks{ceil_div(size, length), {}};
  if (blocks.size > 1) {
    for (size_t k = 0; k < kMaxLoopOperands; ++k) blocks.strides[k] = strides[k] * length;
  }
  return blocks;
}

Axes axes_of(const Dims& shape, std::span<const Dims* const> strides, size_t skipped) {
  Axes axes;
  for (size_t d = shape.size(); d-- > 0;) {
    if (shape[d] == 1 || d == skipped) continue;
    Axis& axis = axes.emplace_back(shape[d], Offsets{});
    for (size_t k = 0; k < strides.size(); ++k) axis.strides[k] = (*strides[k])[d];
  }
  return axes;
}

void sort_by_stride(Axes& axes, size_t operand) {
  const auto inner = [operand](const Axis& a, const Axis& b) {
    const int64_t first = std::abs(a.strides[operand]);
    const int64_t second = std::abs(b.strides[operand]);
    return first != 0 && (second == 0 || first < second);
  };
  // An insertion sort: stable, and without std::stable_sort's allocation.
  for (size_t next = 1; next < axes.size(); ++next) {
    for (size_t a = next; a > 0 && inner(axes[a], axes[a - 1]); --a)
      std::swap(axes[a], axes[a - 1]);
  }
}

void merge_adjacent(Axes& axes) {
  const auto continues = [](const Axis& inner, const Axis& outer) {
    for (size_t k = 0; k < kMaxLoopOperands; ++k) {
      if (outer.strides[k] != inner.strides[k] * inner.size) return false;
    }
    return true;
  };
  for (size_t a = 0; a + 1 < axes.size();) {
    if (continues(axes[a], axes[a + 1])) {
      axes[a].size *= axes.extract(a + 1).size;
    } else {
      ++a;
    }
  }
}

size_t longest_axis(const Axes& axes) {
  const auto shorter = [](const Axis& a, const Axis& b) { return a.size < b.size; };
  return std::max_element(axes.begin(), axes.end(), shorter) - axes.begin();
}

int64_t iteration_count(const Axes& axes) {
  int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.size;
  return count;
}

Odometer::Odometer(const Axes& axes, int64_t iteration) : axes_(axes), counters_(axes.size(), 0) {
  for (size_t a = 0; iteration != 0; ++a) {
    counters_[a] = iteration % axes[a].size;
    iteration /= axes[a].size;
    for (size_t k = 0; k < kMaxLoopOperands; ++k) offsets_[k] += counters_[a] * axes[a].strides[k];
  }
}

}  // namespace foothill
