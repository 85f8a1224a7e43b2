// Im2col, and the gradients of Im2col and Unfold.
#include "ops/common/pieces.h"
#include "ops/windows/planners.h"
#include "ops/windows/sliding.h"

namespace foothill::ops {
namespace {

SlidingWindow columns_of(const Dims& kernel, const Dims& dilations, const Dims& paddings,
                         const Dims& strides) {
  const Dims size = per_dimension("kernelSize", kernel, 2, 1);
  const Dims dilation = per_dimension("dilation", dilations, 2, 1, {1, 1});
  const Dims padding = per_dimension("padding", paddings, 2, 0, {0, 0});
  const Dims stride = per_dimension("stride", strides, 2, 1, {1, 1});
  return {size, stride, dilation, padding, padding};
}

View zero_padded(PlanBuilder builder, const Tensor& self, const Dims& padding) {
  if (padding == Dims{0, 0}) return self;
  Dims before(self.rank() - 2, 0);
  before.append(padding);
  Dims shape = self.shape();
  int64_t bytes = size_of(self.dtype);
  for (size_t d = 0; d < shape.size(); ++d) {
    shape[d] += 2 * before[d];
    bytes = size_product(bytes, shape[d], "padding");
  }
  View padded = builder.empty(self.dtype, shape);
  add_constant_pad(builder, padded, self, before, Scalar().to(self.dtype));
  return padded;
}

}  // namespace

void plan_im2col(PlanBuilder builder, const Tensor& self, const Dims& kernel, const Dims& dilations,
                 const Dims& paddings, const Dims& strides, const Tensor& out) {
  require_movable(self, out);
  const SlidingWindow sliding = columns_of(kernel, dilations, paddings, strides);
  Dims shape = sliding.windows_over(self);
  const size_t channels = self.rank() - 3;
  const Dims windows{shape[channels + 1], shape[channels + 2]};
  shape.resize(channels + 2);
  shape[channels] = size_product(shape[channels], element_count(sliding.size), "kernelSize");
  shape.back() = size_product(windows[0], windows[1], "padding");
  require_shape(out, shape, "a column for each window");
  if (out.count() == 0) return;

  // The source as [..., kernel's rows, kernel's columns, windows' rows, windows' columns].
  const View padded = zero_padded(builder, self, sliding.before);
  View source = padded;
  source.layout = padded.layout.dimensions(0, channels + 1);
  for (const bool within_window : {true, false}) {
    for (size_t i = 0; i < 2; ++i) {
      const int64_t count = within_window ? sliding.size[i] : windows[i];
      const int64_t step = within_window ? sliding.dilation[i] : sliding.stride[i];
      source.layout.shape.push_back(count);
      source.layout.strides.push_back(count > 1 ? step * padded.layout.strides[channels + 1 + i]
                                                : 0);
    }
  }
  builder.add(Copy{}, reshaped(out, source.shape()).value(), source);
}

void plan_im2col_backward(PlanBuilder builder, const Tensor& gradient, const Dims& sizes,
                          const Dims& kernel, const Dims& dilations, const Dims& paddings,
                          const Dims& strides, const Tensor& out) {
  require_same_dtype(out, gradient);
  require_rank(gradient, 2, 3);
  const SlidingWindow sliding = columns_of(kernel, dilations, paddings, strides);
  const size_t channels = gradient.rank() - 2;
  const int64_t taps = element_count(sliding.size);
  Dims shape = gradient.layout.dimensions(0, channels).shape;
  shape.push_back(gradient.shape()[channels] / taps);
  shape.append(per_dimension("inputSize", sizes, 2, 1));
  require_shape(out, shape, "the batch and the channels, and then inputSize");
  const Dims pooled = sliding.windows_over(out);
  const Dims windows{pooled[channels + 1], pooled[channels + 2]};
  shape.resize(channels + 2);
  shape[channels] *= taps;
  shape.back() = size_product(windows[0], windows[1], "padding");
  require_shape(gradient, shape, "a column for each window");
  if (out.count() == 0) return;

  // As [..., windows' rows, windows' columns, kernel's rows, kernel's columns].
  View source = split(gradient, channels + 1, windows[0], windows[1]);
  source = split(source, channels, out.shape()[channels], taps);
  source = split(with_dim_moved(source, channels + 1, channels + 3), channels + 3, sliding.size[0],
                 sliding.size[1]);
  const auto along = [&](size_t i) {
    return OverlapAdd{channels + 1 + i, sliding.stride[i], sliding.dilation[i], sliding.before[i]};
  };
  // The rows go first, since their lines are adjacent. The kernel's columns stay outermost.
  source = matrices_transposed(source);
  shape = with_dim_moved(source, channels + 3, 0).layout.dimensions(0, source.rank() - 1).shape;
  shape[channels + 2] = out.shape()[channels + 1];
  const View rows = with_dim_moved(builder.empty(computed(out.dtype), shape), 0, channels + 3);
  builder.add(along(0), rows, source);
  builder.add(along(1), out, rows);
}

void plan_unfold_grad(PlanBuilder builder, const Tensor& gradient, const Dims& sizes,
                      int64_t given_dim, int64_t size, int64_t step, const Tensor& out) {
  require_same_dtype(out, gradient);
  require_shape(out, sizes, "inputSizes");
  const Tensor target = at_least_1d(out);
  const size_t dim = wrap_dim(given_dim, target);
  const int64_t length = target.shape()[dim];
  if (size < 0 || size > length) refuse("size is {}; it must be in [0, {}]", size, length);
  if (step < 1) refuse("step is {}; it must be at least 1", step);
  const int64_t windows = (length - size) / step + 1;
  Dims shape = sizes;
  if (!shape.empty()) shape[dim] = windows;
  shape.push_back(size);
  require_shape(gradient, shape, "the unfolded shape");

  builder.add(OverlapAdd{dim, step}, target,
              sizes.empty() ? unsqueezed(gradient, 0) : View(gradient));
}

}  // namespace foothill::ops
