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

  // Whether each position reads just its own element of the source.
  bool is_pointwise() const { return taps == 1 && origin == 0 && step == 1 && size == source_size; }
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
};

inline bool are_pointwise(const std::array<SweptAxis, 3>& axes) {
  return std::ranges::all_of(axes, &SweptAxis::is_pointwise);
}

// The lanes of a vector are output channels. For a depthwise convolution, they are the groups.
void convolve_patches(const Machine& machine, const Sweep& sweep, bool is_depthwise);

// The lanes are neighbouring positions, for groups with few outputs.
bool suits_lines(const Sweep& sweep, int64_t lanes);
void convolve_lines(const Machine& machine, const Sweep& sweep);

}  // namespace foothill::cpu
