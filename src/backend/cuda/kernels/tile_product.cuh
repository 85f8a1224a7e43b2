// A block's product of two factors into a tile of 64 x 64 sums, of which each thread has 4 x 4. The
// factors pass through panels in shared memory, which have a line for each step of the depth.
#pragma once

#include <cmath>

#include "backend/cuda/kernels/operands.cuh"
#include "math/combine.h"

namespace foothill::cuda {

inline constexpr int kTileSide = 64;
inline constexpr int kPanelDepth = 16;
inline constexpr int kPatchesAcross = kTileSide / kQuad;
// The spare quad keeps a column's elements in different banks.
inline constexpr int kPanelPitch = kTileSide + kQuad;
static_assert(kPatchesAcross * kPatchesAcross == kUsualThreads);

template <class T>
inline constexpr int64_t kTileProductBytes = 2 * kPanelDepth* kPanelPitch* int64_t{sizeof(T)};

// A thread's sums, row by row.
template <class T>
using Patch = Quad<Quad<T>>;

__device__ inline int patch_row() { return thread_number() / kPatchesAcross * kQuad; }
__device__ inline int patch_column() { return thread_number() % kPatchesAcross * kQuad; }

// The part of a tile that is in use.
struct TileShape {
  int rows;
  int columns;

  __device__ static int side(int64_t left) {
    return left < kTileSide ? static_cast<int>(left) : kTileSide;
  }
};

// The quad of a panel that a thread fetches. It runs along the depth, or else along the side.
struct PanelShare {
  __device__ explicit PanelShare(bool along_depth)
      : side(along_depth ? thread_number() / (kPanelDepth / kQuad) : patch_column()),
        depth(along_depth ? thread_number() % (kPanelDepth / kQuad) * kQuad
                          : thread_number() / kPatchesAcross),
        step(along_depth ? kPanelPitch : 1) {}

  template <class T>
  __device__ void put(T* panel, const Quad<T>& quad) const {
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) panel[depth * kPanelPitch + side + i * step] = quad[i];
  }

  int side;
  int depth;
  int step;
};

template <class T>
__device__ T plus_product(T sum, T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fma(a, b, sum);
  } else {
    return math::combine<math::Combine::kAdd>(sum, math::combine<math::Combine::kMultiply>(a, b));
  }
}

// Calls add(sum, a, b) for each term. The panels have zeros up to a whole quad of lines.
template <class T, class Add>
__device__ void accumulate(Patch<T>& sums, TileShape shape, const T* left, const T* right,
                           int depth, const Add& add) {
  if (patch_row() >= shape.rows || patch_column() >= shape.columns) return;
  left += patch_row();
  right += patch_column();
  for (int first = 0; first < depth; first += kQuad) {
    FOOTHILL_UNROLL
    for (int line = 0; line < kQuad; ++line, left += kPanelPitch, right += kPanelPitch) {
      const auto a = *reinterpret_cast<const Packet<T, kQuad>*>(left);
      const auto b = *reinterpret_cast<const Packet<T, kQuad>*>(right);
      FOOTHILL_UNROLL
      for (int i = 0; i < kQuad; ++i) {
        FOOTHILL_UNROLL
        for (int j = 0; j < kQuad; ++j) sums[i][j] = add(sums[i][j], a[i], b[j]);
      }
    }
  }
}

// The whole block calls this. A factor has `share`, and read(depth), which gives the share's quad
// from that depth on, with zeros outside the factor.
template <class T, class Left, class Right>
__device__ void multiply_tile(Patch<T>& sums, TileShape shape, int64_t depth, const Left& left,
                              const Right& right) {
  T* left_panel = shared_memory<T>();
  T* right_panel = left_panel + kPanelDepth * kPanelPitch;
  Quad<T> a{};
  Quad<T> b{};
  // Each turn's loads are under way while it multiplies those of the turn before.
  for (int64_t next = 0; next < depth + kPanelDepth && depth > 0; next += kPanelDepth) {
    if (next > 0) {
      left.share.put(left_panel, a);
      right.share.put(right_panel, b);
      __syncthreads();
    }
    if (next < depth) {
      a = left.read(next + left.share.depth);
      b = right.read(next + right.share.depth);
    }
    if (next == 0) continue;
    const int lines = next <= depth ? kPanelDepth : static_cast<int>(depth + kPanelDepth - next);
    accumulate(sums, shape, left_panel, right_panel, lines,
               [](T sum, T x, T y) { return plus_product(sum, x, y); });
    __syncthreads();
  }
}

}  // namespace foothill::cuda
