// The form in which every convolution is computed. A transposed one is several of these.
#pragma once

#include <algorithm>
#include <array>

#include "backend/cpu/machine.h"

namespace foothill::cpu {

// Tap t of output position i reads the source at origin + i * step + t * spacing.
struct SweptAxis {
  int64_t source_size;
  int64_t size;
  int64_t taps;
  int64_t origin;
  int64_t step;     // Positive.
  int64_t spacing;  // Of either sign, and not 0.

  int64_t source_of(int64_t position, int64_t tap) const {
    return origin + position * step + tap * spacing;
  }

  // The positions at which a tap is inside the source.
  Range positions_of(int64_t tap) const {
    const int64_t first = source_of(0, tap);
    return {ceil_div(-first, step), std::min(size, ceil_div(source_size - first, step))};
  }

  // The taps that are inside the source at a position.
  Range taps_at(int64_t position) const {
    const int64_t start = source_of(position, 0);
    const int64_t first = spacing > 0 ? start : source_size - 1 - start;
    const int64_t gap = spacing > 0 ? spacing : -spacing;
    return {ceil_div(-first, gap), std::min(taps, ceil_div(source_size - first, gap))};
  }

  // The positions at which all taps are.
  Range interior() const {
    const Range first = positions_of(0);
    const Range last = positions_of(taps - 1);
    return {std::max(first.begin, last.begin), std::min(first.end, last.end)};
  }
};

// No operand is empty.
struct Sweep {
  Operand out;        // [N, groups * outputs, D, H, W]
  Operand source;     // [N, groups * inputs, D, H, W]
  Operand weights;    // [groups, outputs, inputs, D, H, W], of the sums' type: f32 or f64.
  std::byte* biases;  // [groups * outputs], dense and of that type.
  int64_t groups;
  int64_t inputs;
  int64_t outputs;
  std::array<SweptAxis, 3> axes;

  int64_t taps() const { return axes[0].taps * axes[1].taps * axes[2].taps; }
};

// Gathers the windows into matrices of a cache's size, and multiplies those by the weights.
void convolve_patches(const Machine& machine, const Sweep& sweep);

// For one input channel in each group. The source and out have the sums' type, out has adjacent
// columns, and the weights are row-major.
void convolve_depthwise(const Machine& machine, const Sweep& sweep);

}  // namespace foothill::cpu
