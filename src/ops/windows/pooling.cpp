// Means of windows, and their gradients.
#include "aclnnop/aclnn_adaptive_avg_pool.h"
#include "aclnnop/aclnn_avgpool2d.h"
#include "aclnnop/aclnn_avgpool3d.h"
#include "aclnnop/aclnn_avgpool_backward.h"
#include "ops/common/operator.h"
#include "ops/windows/linear_map.h"
#include "ops/windows/sliding.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

Sliding averaged_windows(size_t rank, const Dims& kernel, const Dims& strides, const Dims& paddings,
                         bool ceil_mode) {
  const Dims size = per_dimension("kernelSize", kernel, rank, 1);
  const Dims stride = per_dimension("strides", strides, rank, 1, size);
  const Dims padding = per_dimension("paddings", paddings, rank, 0, Dims(rank, 0));
  return {size, stride, Dims(rank, 1), padding, padding, ceil_mode};
}

template <size_t Rank>
void average_pool(Plan& plan, const Tensor& self, const Dims& kernel, const Dims& strides,
                  const Dims& paddings, bool ceil_mode, bool counts_padding, int64_t divisor,
                  const Tensor& out) {
  const Sliding sliding = averaged_windows(Rank, kernel, strides, paddings, ceil_mode);
  const Dims shape = sliding.pooled_shape(self, "paddings");
  require_same_dtype(out, self);
  require_shape(out, shape, "the pooled shape");
  add_pool(plan, counts_padding ? Pool::Kind::kMeanWithPadding : Pool::Kind::kMean, divisor,
           sliding, out, self);
}

template <size_t Rank>
void average_pool_backward(Plan& plan, const Tensor& gradient, const Tensor& self,
                           const Dims& kernel, const Dims& strides, const Dims& paddings,
                           bool ceil_mode, bool counts_padding, int64_t divisor,
                           const Tensor& out) {
  const Sliding sliding = averaged_windows(Rank, kernel, strides, paddings, ceil_mode);
  require_gradient_of(self, gradient, out);
  require_shape(gradient, sliding.pooled_shape(self, "paddings"), "the pooled shape");
  add_transposed_maps(plan, out, gradient, Rank, [&](size_t i, LinearMap& map) {
    for (int64_t window = 0; window < map.outputs(); ++window) {
      const int64_t start = window * sliding.stride[i] - sliding.before[i];
      const Range padded{start, std::min(start + sliding.size[i], map.inputs() + sliding.after[i])};
      const Range inside{std::max<int64_t>(start, 0), std::min(padded.end, map.inputs())};
      const int64_t count = (counts_padding ? padded : inside).size();
      map.add_mean(window, inside, divisor == 0 ? count : i == 0 ? divisor : 1);
    }
  });
}

constexpr auto kAdaptiveMeans = [](size_t /*dimension*/, LinearMap& map) {
  for (int64_t window = 0; window < map.outputs(); ++window) {
    const Range inputs = adaptive_window(window, map.outputs(), map.inputs());
    map.add_mean(window, inputs, inputs.size());
  }
};

template <size_t Rank>
void adaptive_average_pool(Plan& plan, const Tensor& self, const Dims& sizes, const Tensor& out) {
  require_dtype(self, kFloats);
  require_same_dtype(out, self);
  require_shape(out, resized_shape(self, sizes, Rank),
                "self's batch and channels, and then outputSize");
  if (sizes == Dims(Rank, 1)) {
    plan.add(Reduce{Reduce::Kind::kMean, self.dtype, Rank},
             reshaped(out, self.layout.dimensions(0, self.rank() - Rank).shape).value(), self);
  } else {
    add_maps(plan, out, self, Rank, kAdaptiveMeans);
  }
}

template <size_t Rank>
void adaptive_average_pool_backward(Plan& plan, const Tensor& gradient, const Tensor& self,
                                    const Tensor& out) {
  require_gradient_of(self, gradient, out);
  require_rank(self, Rank + 1, Rank + 2);
  require_rank(gradient, self.rank());
  require_shape(gradient, resized_shape(self, last_sizes(gradient, Rank), Rank),
                "self's batch and channels");
  add_transposed_maps(plan, out, gradient, Rank, kAdaptiveMeans);
}

}  // namespace

aclnnStatus aclnnAvgPool2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelSize,
                                           const aclIntArray* strides, const aclIntArray* paddings,
                                           bool ceilMode, bool countIncludePad,
                                           int64_t divisorOverride, int8_t /*cubeMathType*/,
                                           aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnAvgPool2d", average_pool<2>, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"kernelSize", kernelSize}, IntsIn{"strides", strides},
                 IntsIn{"paddings", paddings}, ceilMode, countIncludePad, divisorOverride,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAvgPool2d)

aclnnStatus aclnnAvgPool3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelSize,
                                           const aclIntArray* strides, const aclIntArray* paddings,
                                           bool ceilMode, bool countIncludePad,
                                           int64_t divisorOverride, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAvgPool3d", average_pool<3>, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"kernelSize", kernelSize}, IntsIn{"strides", strides},
                 IntsIn{"paddings", paddings}, ceilMode, countIncludePad, divisorOverride,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAvgPool3d)

aclnnStatus aclnnAvgPool2dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* self, const aclIntArray* kernelSize,
    const aclIntArray* strides, const aclIntArray* paddings, bool ceilMode, bool countIncludePad,
    int64_t divisorOverride, int8_t /*cubeMathType*/, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnAvgPool2dBackward", average_pool_backward<2>, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, IntsIn{"kernelSize", kernelSize},
                 IntsIn{"strides", strides}, IntsIn{"paddings", paddings}, ceilMode,
                 countIncludePad, divisorOverride, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAvgPool2dBackward)

aclnnStatus aclnnAvgPool3dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* self, const aclIntArray* kernelSize,
    const aclIntArray* strides, const aclIntArray* paddings, bool ceilMode, bool countIncludePad,
    int64_t divisorOverride, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAvgPool3dBackward", average_pool_backward<3>, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, IntsIn{"kernelSize", kernelSize},
                 IntsIn{"strides", strides}, IntsIn{"paddings", paddings}, ceilMode,
                 countIncludePad, divisorOverride, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAvgPool3dBackward)

aclnnStatus aclnnAdaptiveAvgPool2dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnAdaptiveAvgPool2d", adaptive_average_pool<2>, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"outputSize", outputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAdaptiveAvgPool2d)

aclnnStatus aclnnAdaptiveAvgPool2dBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                           const aclTensor* self, aclTensor* out,
                                                           uint64_t* workspaceSize,
                                                           aclOpExecutor** executor) {
  return prepare("aclnnAdaptiveAvgPool2dBackward", adaptive_average_pool_backward<2>,
                 {workspaceSize, executor}, In{"gradOutput", gradOutput}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAdaptiveAvgPool2dBackward)

aclnnStatus aclnnAdaptiveAvgPool3dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnAdaptiveAvgPool3d", adaptive_average_pool<3>, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"outputSize", outputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAdaptiveAvgPool3d)

aclnnStatus aclnnAdaptiveAvgPool3dBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                           const aclTensor* self, aclTensor* out,
                                                           uint64_t* workspaceSize,
                                                           aclOpExecutor** executor) {
  return prepare("aclnnAdaptiveAvgPool3dBackward", adaptive_average_pool_backward<3>,
                 {workspaceSize, executor}, In{"gradOutput", gradOutput}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAdaptiveAvgPool3dBackward)
