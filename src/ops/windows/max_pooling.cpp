// Max pooling, its indices and gradients, and max unpooling.
#include "ops/common/pieces.h"
#include "ops/windows/planners.h"
#include "ops/windows/sliding.h"

namespace foothill::ops {
namespace {

SlidingWindow windows_of(size_t rank, const Dims& kernel, const Dims& strides, const Dims& paddings,
                         const Dims& dilations, bool ceil_mode) {
  const Dims size = per_dimension("kernelSize", kernel, rank, 1);
  const Dims stride = per_dimension("stride", strides, rank, 1, size);
  const Dims padding = per_dimension("padding", paddings, rank, 0, Dims(rank, 0));
  const Dims dilation = per_dimension("dilation", dilations, rank, 1, Dims(rank, 1));
  return {size, stride, dilation, padding, padding, ceil_mode};
}

// With the last `rank` dimensions as one.
Dims with_flat_planes(const View& view, size_t rank) {
  Dims shape = view.shape();
  shape.resize(view.rank() - rank);
  shape.push_back(element_count(last_sizes(view, rank)));
  return shape;
}

void require_countable(const Tensor& self, size_t rank, DType positions) {
  if (positions == DType::kI64 || element_count(last_sizes(self, rank)) <= INT32_MAX) return;
  refuse(
      "self has shape {}; for positions of 32 bits, a channel must have fewer than 2^31 elements",
      to_string(self.shape()));
}

void require_positions(const Tensor& indices, const Dims& shape) {
  require_dtype(indices, kIndexTypes);
  require_shape(indices, shape, "the pooled shape");
}

void require_maxima(const Tensor& self, size_t rank, const Dims& shape, const Tensor& out,
                    const Tensor& indices) {
  require_same_dtype(out, self);
  require_shape(out, shape, "the pooled shape");
  require_positions(indices, shape);
  require_countable(self, rank, indices.dtype);
}

void add_maxima(PlanBuilder builder, const SlidingWindow& sliding, const View& out,
                const View& positions, const View& source) {
  add_pool(builder, Pool::Kind::kMax, 0, sliding, out, source)
      .set(Pool::kPositions, as_volumes(positions, sliding.rank()));
}

View zeros_like(const View& view) {
  return View::of_constant(Scalar().to(view.dtype), view.shape());
}

// out = 0, and then the values go to their positions among the last `rank` dimensions.
void add_unpooling(PlanBuilder builder, math::Combine combine, size_t rank, const View& out,
                   const View& positions, const View& values) {
  const View index = builder.reshape(positions, with_flat_planes(values, rank));
  const View updates = builder.reshape(values, index.shape());
  builder.write_reshaped(out, with_flat_planes(out, rank), [&](const View& target) {
    builder.add(Scatter{target.rank() - 1, combine}, target, zeros_like(target), index, updates);
  });
}

// A mask has at least two bytes for each element of each window. A channel's bytes begin with the
// positions as int32, unless a window is one element, whose position needs no record.
class Mask {
 public:
  Mask(const Tensor& mask, const Tensor& self, const SlidingWindow& sliding, const View& pooled)
      : mask_(mask), positions_(with_flat_planes(pooled, 2)), taps_(element_count(sliding.size)) {
    require_dtype(mask, {DType::kI8});
    require_countable(self, 2, DType::kI32);
    Dims shape = positions_;
    shape.back() = taps_;
    shape.push_back(32 * (ceil_div(positions_.back(), 16) + 1));
    require_shape(mask, shape, "the shape of a mask");
  }

  bool holds_positions() const { return taps_ > 1; }
  View new_positions(PlanBuilder builder) const { return builder.empty(DType::kI32, positions_); }

  void add_store(PlanBuilder builder, const View& positions) const {
    builder.write_reshaped(mask_, with_flat_planes(mask_, 2), [&](const View& bytes) {
      const size_t last = bytes.rank() - 1;
      const int64_t used = used_bytes();
      if (used > 0) builder.store(sliced(bytes, last, 0, used), bytes_of(positions));
      const View rest = sliced(bytes, last, used, bytes.shape()[last] - used);
      builder.store(rest, zeros_like(rest));
    });
  }

  View add_load(PlanBuilder builder) const {
    const View bytes = builder.reshape(mask_, with_flat_planes(mask_, 2));
    View positions = new_positions(builder);
    builder.store(bytes_of(positions), sliced(bytes, bytes.rank() - 1, 0, used_bytes()));
    return positions;
  }

 private:
  int64_t used_bytes() const {
    return holds_positions() ? positions_.back() * size_of(DType::kI32) : 0;
  }

  View bytes_of(View positions) const {
    Dims shape = positions_;
    shape.back() = used_bytes();
    positions.dtype = DType::kI8;
    positions.layout = Layout::row_major(shape);
    return positions;
  }

  const Tensor& mask_;
  Dims positions_;
  int64_t taps_;
};

}  // namespace

void plan_max_pool(PlanBuilder builder, const Tensor& self, const Dims& kernel, const Dims& strides,
                   int64_t auto_pad, const Dims& pads, const Dims& dilations, int64_t ceil_mode,
                   const Tensor& out) {
  if (auto_pad != 0) refuse("autoPad is {}; it must be 0, with the padding in pads", auto_pad);
  if (pads.size() == 3 || pads.size() > 4) {
    refuse("pads has {} values; it must have 0, 1, 2 or 4", pads.size());
  }
  const Dims size = per_dimension("kernelShape", kernel, 2, 1);
  const Dims stride = per_dimension("strides", strides, 2, 1, size);
  const Dims dilation = per_dimension("dilations", dilations, 2, 1, {1, 1});
  const Dims sides = per_dimension("pads", pads, pads.size() == 4 ? 4 : 2, 0, {0, 0});
  const Dims after{sides[sides.size() - 2], sides.back()};
  const SlidingWindow sliding{size, stride, dilation, {sides[0], sides[1]}, after, ceil_mode != 0};
  const Dims shape = sliding.pooled_shape(self, "pads");
  require_same_dtype(out, self);
  require_shape(out, shape, "the pooled shape");
  add_pool(builder, Pool::Kind::kMax, 0, sliding, out, self);
}

void plan_max_pool_with_indices(PlanBuilder builder, size_t rank, const Tensor& self,
                                const Dims& kernel, const Dims& stride, const Dims& padding,
                                const Dims& dilation, bool ceil_mode, const Tensor& out,
                                const Tensor& indices) {
  const SlidingWindow sliding = windows_of(rank, kernel, stride, padding, dilation, ceil_mode);
  require_maxima(self, rank, sliding.pooled_shape(self, "padding"), out, indices);
  add_maxima(builder, sliding, out, indices, self);
}

void plan_max_pool_with_indices_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                                         const Tensor& self, const Tensor& indices,
                                         const Dims& kernel, const Dims& stride,
                                         const Dims& padding, const Dims& dilation, bool ceil_mode,
                                         const Tensor& out) {
  const SlidingWindow sliding = windows_of(rank, kernel, stride, padding, dilation, ceil_mode);
  require_gradient_of(self, gradient, out);
  require_shape(gradient, sliding.pooled_shape(self, "padding"), "the pooled shape");
  require_positions(indices, gradient.shape());
  add_unpooling(builder, math::Combine::kAdd, rank, out, indices, gradient);
}

void plan_max_pool_with_mask(PlanBuilder builder, const Tensor& self, const Dims& kernel,
                             const Dims& stride, const Dims& padding, const Dims& dilation,
                             bool ceil_mode, const Tensor& out, const Tensor& indices) {
  const SlidingWindow sliding = windows_of(2, kernel, stride, padding, dilation, ceil_mode);
  const Dims shape = sliding.pooled_shape(self, "padding");
  require_same_dtype(out, self);
  require_shape(out, shape, "the pooled shape");
  const Mask mask(indices, self, sliding, out);
  const View positions = mask.new_positions(builder);
  add_maxima(builder, sliding, out, reshaped(positions, shape).value(), self);
  mask.add_store(builder, positions);
}

void plan_max_pool_with_mask_backward(PlanBuilder builder, const Tensor& gradient,
                                      const Tensor& self, const Tensor& indices, const Dims& kernel,
                                      const Dims& stride, const Dims& padding, const Dims& dilation,
                                      bool ceil_mode, const Tensor& out) {
  const SlidingWindow sliding = windows_of(2, kernel, stride, padding, dilation, ceil_mode);
  require_gradient_of(self, gradient, out);
  require_shape(gradient, sliding.pooled_shape(self, "padding"), "the pooled shape");
  const Mask mask(indices, self, sliding, gradient);
  if (mask.holds_positions())
    return add_unpooling(builder, math::Combine::kAdd, 2, out, mask.add_load(builder), gradient);
  View visited = out;
  for (size_t i = 0, d = out.rank() - 2; i < 2; ++i, ++d)
    visited = sliced(visited, d, 0, gradient.shape()[d], sliding.stride[i]);
  builder.store(out, zeros_like(out));
  builder.store(visited, gradient);
}

void plan_adaptive_max_pool(PlanBuilder builder, size_t rank, const Tensor& self, const Dims& sizes,
                            const Tensor& out, const Tensor& indices) {
  require_maxima(self, rank, resized_shape(self, sizes, rank), out, indices);
  if (out.count() == 0) return;
  builder
      .add(Pool{Pool::Kind::kMax, {1, 1, 1}, {}, 0, /*is_adaptive=*/true}, as_volumes(out, rank),
           as_volumes(self, rank))
      .set(Pool::kPositions, as_volumes(indices, rank));
}

void plan_adaptive_max_pool_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                                     const Tensor& self, const Tensor& indices, const Tensor& out) {
  require_gradient_of(self, gradient, out);
  require_rank(self, rank + 1, rank + 2);
  require_rank(gradient, self.rank());
  require_shape(gradient, resized_shape(self, last_sizes(gradient, rank), rank),
                "self's batch and channels");
  require_positions(indices, gradient.shape());
  add_unpooling(builder, math::Combine::kAdd, rank, out, indices, gradient);
}

void plan_max_unpool(PlanBuilder builder, size_t rank, const Tensor& self, const Tensor& indices,
                     const Dims& sizes, const Tensor& out) {
  require_movable(self, out);
  require_shape(out, resized_shape(self, sizes, rank),
                "self's batch and channels, and then outputSize");
  require_positions(indices, self.shape());
  add_unpooling(builder, math::Combine::kReplace, rank, out, indices, self);
}

}  // namespace foothill::ops
