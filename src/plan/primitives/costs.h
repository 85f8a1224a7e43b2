// What the primitives' costs are written with. The unit is one element of an elementwise step.
#pragma once

#include <algorithm>

#include "plan/step.h"

namespace foothill::costs {

inline constexpr double kProductsPerElement = 32;
inline constexpr double kStreamedBytesPerElement = 16;
// For an element that is sorted, searched for or interpolated.
inline constexpr double kSlowElement = 8;

inline double count_of(const View& view) { return static_cast<double>(view.count()); }

inline double extent(const View& view, size_t dim) {
  return static_cast<double>(view.shape()[dim]);
}

inline double last_extent(const View& view) { return extent(view, view.rank() - 1); }

// Over the largest operand that is used whole.
inline double one_pass(const Step& step) {
  int64_t largest = step.output.count();
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    const int64_t count = step.inputs[i].count();
    if (count > largest && step.access(i) != kIndexed) largest = count;
  }
  return static_cast<double>(largest);
}

// The inputs are streamed, and each output element sums this many products.
inline double with_products(const Step& step, double depth) {
  double bytes = 0;
  for (const View& input : step.inputs) {
    bytes += count_of(input) * static_cast<double>(size_of(input.dtype));
  }
  return bytes / kStreamedBytesPerElement +
         count_of(step.output) * (1 + depth / kProductsPerElement);
}

}  // namespace foothill::costs
