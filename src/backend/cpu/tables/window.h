#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// The lanes of a vector hold one position of several channels, which fill at most this much.
inline constexpr int64_t kPoolGroupBytes = 64;

// The part of one window that lies within the source, along one dimension.
struct Taps {
  int64_t first;  // An offset into the tile.
  int64_t count;
  double weight;     // A mean divides by the product of these.
  int64_t position;  // Of the first, in the source.
};

// Dense input and output, [D, H, W, channels]. Kernels read and write a whole group at each
// position, so both need room for one more at their end.
struct PoolTile {
  void* out;
  const void* in;
  int64_t channels;
  std::array<const Taps*, 3> taps;  // Of each window along D, H and W.
  std::array<int64_t, 3> windows;
  std::array<int64_t, 3> steps;  // From tap to tap.
  double divisor;                // Replaces the weights, unless it is 0.

  // For located_max. The positions are laid out like `out`, as integers of its elements' size.
  void* positions;
  std::array<int64_t, 3> position_strides;
  std::array<int64_t, 3> position_steps;  // From tap to tap.
};

struct WindowKernels {
  using Reduction = void (*)(const PoolTile& tile);

  // For f32 and f64.
  ByDType<Reduction> max;
  ByDType<Reduction> located_max;
  ByDType<Reduction> mean;
};

}  // namespace foothill::cpu
