// Average pooling and its gradients.
#include "ops/windows/planners.h"
#include "ops/windows/separable.h"
#include "ops/windows/sliding.h"

namespace foothill::ops {
namespace {

SlidingWindow averaged_windows(size_t rank, const Dims& kernel, const Dims& strides,
                               const Dims& paddings, bool ceil_mode) {
  const Dims size = per_dimension("kernelSize", kernel, rank, 1);
  const Dims stride = per_dimension("strides", strides, rank, 1, size);
  const Dims padding = per_dimension("paddings", paddings, rank, 0, Dims(rank, 0));
  return {size, stride, Dims(rank, 1), padding, padding, ceil_mode};
}

constexpr auto kAdaptiveMeans = [](size_t /*dimension*/) {
  return math::Resampling{math::Resampling::Mode::kAdaptiveMean};
};

}  // namespace

void plan_avg_pool(PlanBuilder builder, size_t rank, const Tensor& self, const Dims& kernel,
                   const Dims& strides, const Dims& paddings, bool ceil_mode, bool counts_padding,
                   int64_t divisor, const Tensor& out) {
  const SlidingWindow sliding = averaged_windows(rank, kernel, strides, paddings, ceil_mode);
  const Dims shape = sliding.pooled_shape(self, "paddings");
  require_same_dtype(out, self);
  require_shape(out, shape, "the pooled shape");
  add_pool(builder, counts_padding ? Pool::Kind::kMeanWithPadding : Pool::Kind::kMean, divisor,
           sliding, out, self);
}

void plan_avg_pool_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                            const Tensor& self, const Dims& kernel, const Dims& strides,
                            const Dims& paddings, bool ceil_mode, bool counts_padding,
                            int64_t divisor, const Tensor& out) {
  const SlidingWindow sliding = averaged_windows(rank, kernel, strides, paddings, ceil_mode);
  require_gradient_of(self, gradient, out);
  require_shape(gradient, sliding.pooled_shape(self, "paddings"), "the pooled shape");
  add_passes(builder, out, gradient, rank, [&](size_t i, size_t dim) -> std::optional<Pass> {
    using enum OverlapAdd::Divisor;
    const int64_t given = i == rank - 1 && divisor != 0 ? divisor : 1;
    if (sliding.size[i] == 1 && sliding.stride[i] == 1 && given == 1) return {};
    const auto counted = counts_padding ? kTapsInsidePadding : kTapsInside;
    return Pass{OverlapAdd{dim, sliding.stride[i], 1, sliding.before[i],
                           divisor != 0 ? kGiven : counted, given},
                sliding.size[i]};
  });
}

void plan_adaptive_avg_pool(PlanBuilder builder, size_t rank, const Tensor& self, const Dims& sizes,
                            const Tensor& out) {
  require_same_dtype(out, self);
  require_shape(out, resized_shape(self, sizes, rank),
                "self's batch and channels, and then outputSize");
  if (sizes == Dims(rank, 1)) {
    builder.add(Reduce{Reduce::Kind::kMean, self.dtype, rank},
                reshaped(out, self.layout.dimensions(0, self.rank() - rank).shape).value(), self);
  } else {
    add_resampling(builder, out, self, rank, false, kAdaptiveMeans);
  }
}

void plan_adaptive_avg_pool_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                                     const Tensor& self, const Tensor& out) {
  require_gradient_of(self, gradient, out);
  require_rank(self, rank + 1, rank + 2);
  require_rank(gradient, self.rank());
  require_shape(gradient, resized_shape(self, last_sizes(gradient, rank), rank),
                "self's batch and channels");
  add_resampling(builder, out, gradient, rank, true, kAdaptiveMeans);
}

}  // namespace foothill::ops
