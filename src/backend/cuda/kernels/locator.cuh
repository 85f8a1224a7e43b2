#pragma once

#include <cuda_runtime.h>

#include <array>
#include <stdexcept>

#include "backend/cuda/kernels/launch.cuh"
#include "base/axes.h"
#include "math/divider.h"

namespace foothill::cuda {

// Finds the offsets of a loop nest's operands from the number of an iteration, without dividing.
template <size_t Operands, class Index = int64_t, size_t MaxRank = kUsualMaxRank + 1>
class Locator {
 public:
  using Found = std::array<Index, Operands>;

  Locator() = default;
  explicit Locator(const Axes& axes) {
    if (axes.size() > MaxRank) throw std::length_error("a kernel was given too many dimensions");
    outermost_ = axes.empty() ? 0 : static_cast<int>(axes.size()) - 1;
    for (size_t a = 0; a < axes.size(); ++a) {
      axes_[a].size = static_cast<Index>(axes[a].size);
      axes_[a].divider = math::Divider<Index>(std::max<Index>(axes_[a].size, 1));
      for (size_t k = 0; k < Operands; ++k) {
        axes_[a].strides[k] = static_cast<Index>(axes[a].strides[k]);
      }
    }
  }

  __device__ Found offsets(Index iteration) const {
    Found found{};
    for (int a = 0; a < outermost_; ++a) {
      const Index outer = axes_[a].divider.divide(iteration);
      advance(found, a, iteration - outer * axes_[a].size);
      iteration = outer;
    }
    advance(found, outermost_, iteration);
    return found;
  }

  __device__ Index innermost_stride(size_t operand) const { return axes_[0].strides[operand]; }

 private:
  struct Step {
    math::Divider<Index> divider;
    Index size;
    Found strides;
  };

  __device__ void advance(Found& found, int axis, Index steps) const {
    FOOTHILL_UNROLL
    for (size_t k = 0; k < Operands; ++k) found[k] += steps * axes_[axis].strides[k];
  }

  int outermost_ = 0;
  std::array<Step, MaxRank> axes_{};
};

}  // namespace foothill::cuda
