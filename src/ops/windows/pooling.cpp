// Average pooling and its gradients.
#include "ops/windows/linear_map.h"
#include "ops/windows/planners.h"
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

constexpr auto kAdaptiveMeans = [](size_t /*dimension*/, LinearMap& map) {
  for (int64_t window = 0; window < map.outputs(); ++window) {
    const Range inputs = adaptive_window(window, map.outputs(), map.inputs());
    map.add_mean(window, inputs, inputs.size());
  }
};

}  // namespace

void plan_avg_pool(Plan& plan, size_t rank, const Tensor& self, const Dims& kernel,
                   const Dims& strides, const Dims& paddings, bool ceil_mode, bool counts_padding,
                   int64_t divisor, const Tensor& out) {
  const SlidingWindow sliding = averaged_windows(rank, kernel, strides, paddings, ceil_mode);
  const Dims shape = sliding.pooled_shape(self, "paddings");
  require_same_dtype(out, self);
  require_shape(out, shape, "the pooled shape");
  add_pool(plan, counts_padding ? Pool::Kind::kMeanWithPadding : Pool::Kind::kMean, divisor,
           sliding, out, self);
}

void plan_avg_pool_backward(Plan& plan, size_t rank, const Tensor& gradient, const Tensor& self,
                            const Dims& kernel, const Dims& strides, const Dims& paddings,
                            bool ceil_mode, bool counts_padding, int64_t divisor,
                            const Tensor& out) {
  const SlidingWindow sliding = averaged_windows(rank, kernel, strides, paddings, ceil_mode);
  require_gradient_of(self, gradient, out);
  require_shape(gradient, sliding.pooled_shape(self, "paddings"), "the pooled shape");
  add_transposed_maps(plan, out, gradient, rank, [&](size_t i, LinearMap& map) {
    for (int64_t window = 0; window < map.outputs(); ++window) {
      const int64_t start = window * sliding.stride[i] - sliding.before[i];
      const Range padded{start, std::min(start + sliding.size[i], map.inputs() + sliding.after[i])};
      const Range inside{std::max<int64_t>(start, 0), std::min(padded.end, map.inputs())};
      const int64_t count = (counts_padding ? padded : inside).size();
      map.add_mean(window, inside, divisor == 0 ? count : i == 0 ? divisor : 1);
    }
  });
}

void plan_adaptive_avg_pool(Plan& plan, size_t rank, const Tensor& self, const Dims& sizes,
                            const Tensor& out) {
  require_same_dtype(out, self);
  require_shape(out, resized_shape(self, sizes, rank),
                "self's batch and channels, and then outputSize");
  if (sizes == Dims(rank, 1)) {
    plan.add(Reduce{Reduce::Kind::kMean, self.dtype, rank},
             reshaped(out, self.layout.dimensions(0, self.rank() - rank).shape).value(), self);
  } else {
    add_maps(plan, out, self, rank, kAdaptiveMeans);
  }
}

void plan_adaptive_avg_pool_backward(Plan& plan, size_t rank, const Tensor& gradient,
                                     const Tensor& self, const Tensor& out) {
  require_gradient_of(self, gradient, out);
  require_rank(self, rank + 1, rank + 2);
  require_rank(gradient, self.rank());
  require_shape(gradient, resized_shape(self, last_sizes(gradient, rank), rank),
                "self's batch and channels");
  add_transposed_maps(plan, out, gradient, rank, kAdaptiveMeans);
}

}  // namespace foothill::ops
