// Max pooling, its indices and gradients, and max unpooling.
#include "ops/common/assembly.h"
#include "ops/windows/linear_map.h"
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

void add_maxima(Plan& plan, const SlidingWindow& sliding, const View& out, const View& positions,
                const View& source) {
  add_pool(plan, Pool::Kind::kMax, 0, sliding, out, source)
      .side_outputs.push_back(as_volumes(positions, sliding.rank()));
}

View zeros_like(const View& view) {
  return View::of_constant(Scalar().to(view.dtype), view.shape());
}

// out = 0, and then the values go to their positions among the last `rank` dimensions.
void add_unpooling(Plan& plan, math::Combine combine, size_t rank, const View& out,
                   const View& positions, const View& values) {
  const View index = in_shape(plan, positions, with_flat_planes(values, rank));
  const View updates = in_shape(plan, values, index.shape());
  write_in_shape(plan, out, with_flat_planes(out, rank), [&](const View& target) {
    plan.add(Scatter{target.rank() - 1, combine}, target, zeros_like(target), index, updates);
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
  View new_positions(Plan& plan) const { return plan.temporary(DType::kI32, positions_); }

  void add_store(Plan& plan, const View& positions) const {
    write_in_shape(plan, mask_, with_flat_planes(mask_, 2), [&](const View& bytes) {
      const size_t last = bytes.rank() - 1;
      const int64_t used = used_bytes();
      if (used > 0) add_copy(plan, sliced(bytes, last, 0, used), bytes_of(positions));
      const View rest = sliced(bytes, last, used, bytes.shape()[last] - used);
      add_copy(plan, rest, zeros_like(rest));
    });
  }

  View add_load(Plan& plan) const {
    const View bytes = in_shape(plan, mask_, with_flat_planes(mask_, 2));
    View positions = new_positions(plan);
    add_copy(plan, bytes_of(positions), sliced(bytes, bytes.rank() - 1, 0, used_bytes()));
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

// The input positions of each adaptive window, padded to one length. A short window repeats its
// last position, which does not change its maximum.
std::vector<int64_t> evened_windows(int64_t windows, int64_t length) {
  int64_t size = 0;
  for (int64_t i = 0; i < windows; ++i)
    size = std::max(size, adaptive_window(i, windows, length).size());
  std::vector<int64_t> origins;
  for (int64_t i = 0; i < windows; ++i) {
    const Range window = adaptive_window(i, windows, length);
    for (int64_t j = 0; j < size; ++j)
      origins.push_back(std::min(window.begin + j, window.end - 1));
  }
  return origins;
}

}  // namespace

void plan_max_pool(Plan& plan, const Tensor& self, const Dims& kernel, const Dims& strides,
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
  add_pool(plan, Pool::Kind::kMax, 0, sliding, out, self);
}

void plan_max_pool_with_indices(Plan& plan, size_t rank, const Tensor& self, const Dims& kernel,
                                const Dims& stride, const Dims& padding, const Dims& dilation,
                                bool ceil_mode, const Tensor& out, const Tensor& indices) {
  const SlidingWindow sliding = windows_of(rank, kernel, stride, padding, dilation, ceil_mode);
  require_maxima(self, rank, sliding.pooled_shape(self, "padding"), out, indices);
  add_maxima(plan, sliding, out, indices, self);
}

void plan_max_pool_with_indices_backward(Plan& plan, size_t rank, const Tensor& gradient,
                                         const Tensor& self, const Tensor& indices,
                                         const Dims& kernel, const Dims& stride,
                                         const Dims& padding, const Dims& dilation, bool ceil_mode,
                                         const Tensor& out) {
  const SlidingWindow sliding = windows_of(rank, kernel, stride, padding, dilation, ceil_mode);
  require_gradient_of(self, gradient, out);
  require_shape(gradient, sliding.pooled_shape(self, "padding"), "the pooled shape");
  require_positions(indices, gradient.shape());
  add_unpooling(plan, math::Combine::kAdd, rank, out, indices, gradient);
}

void plan_max_pool_with_mask(Plan& plan, const Tensor& self, const Dims& kernel, const Dims& stride,
                             const Dims& padding, const Dims& dilation, bool ceil_mode,
                             const Tensor& out, const Tensor& indices) {
  const SlidingWindow sliding = windows_of(2, kernel, stride, padding, dilation, ceil_mode);
  const Dims shape = sliding.pooled_shape(self, "padding");
  require_same_dtype(out, self);
  require_shape(out, shape, "the pooled shape");
  const Mask mask(indices, self, sliding, out);
  const View positions = mask.new_positions(plan);
  add_maxima(plan, sliding, out, reshaped(positions, shape).value(), self);
  mask.add_store(plan, positions);
}

void plan_max_pool_with_mask_backward(Plan& plan, const Tensor& gradient, const Tensor& self,
                                      const Tensor& indices, const Dims& kernel, const Dims& stride,
                                      const Dims& padding, const Dims& dilation, bool ceil_mode,
                                      const Tensor& out) {
  const SlidingWindow sliding = windows_of(2, kernel, stride, padding, dilation, ceil_mode);
  require_gradient_of(self, gradient, out);
  require_shape(gradient, sliding.pooled_shape(self, "padding"), "the pooled shape");
  const Mask mask(indices, self, sliding, gradient);
  if (mask.holds_positions())
    return add_unpooling(plan, math::Combine::kAdd, 2, out, mask.add_load(plan), gradient);
  View visited = out;
  for (size_t i = 0, d = out.rank() - 2; i < 2; ++i, ++d)
    visited = sliced(visited, d, 0, gradient.shape()[d], sliding.stride[i]);
  add_copy(plan, out, zeros_like(out));
  add_copy(plan, visited, gradient);
}

void plan_adaptive_max_pool(Plan& plan, size_t rank, const Tensor& self, const Dims& sizes,
                            const Tensor& out, const Tensor& indices) {
  require_maxima(self, rank, resized_shape(self, sizes, rank), out, indices);
  if (out.count() == 0) return;
  const Dims lengths = last_sizes(self, rank);
  Dims size(rank, 0);
  bool is_even = true;
  for (size_t i = 0; i < rank; ++i) {
    size[i] = lengths[i] / sizes[i];
    is_even = is_even && lengths[i] % sizes[i] == 0 && size[i] <= INT32_MAX;
  }
  const auto side_by_side = [&] {
    return SlidingWindow{size, size, Dims(rank, 1), Dims(rank, 0), Dims(rank, 0)};
  };
  if (is_even) return add_maxima(plan, side_by_side(), out, indices, self);

  View source = self;
  std::vector<int64_t> places{0};  // The position in self of each element of `source`.
  for (size_t i = 0, d = self.rank() - rank; i < rank; ++i, ++d) {
    if (lengths[i] + 2 * sizes[i] > kLargestTable / std::ssize(places)) {
      refuse(
          "self has shape {} and outputSize is {}; uneven windows must hold at most 2^27 elements "
          "of a channel",
          to_string(self.shape()), to_string(sizes));
    }
    std::vector<int64_t> origins = evened_windows(sizes[i], lengths[i]);
    size[i] = std::ssize(origins) / sizes[i];
    for (const int64_t outer : std::exchange(places, {})) {
      for (const int64_t origin : origins) places.push_back(outer * lengths[i] + origin);
    }
    if (lengths[i] % sizes[i] == 0) continue;
    const View evened = add_resized_temporary(plan, source, source.dtype, d, std::ssize(origins));
    const View index = add_literal(plan, std::move(origins));
    plan.add(GatherSlices{d}, evened, source, index);
    source = evened;
  }
  const View positions = plan.temporary(DType::kI64, out.shape());
  add_maxima(plan, side_by_side(), out, positions, source);
  const View table = add_literal(plan, std::move(places));
  const View found = plan.temporary(DType::kI64, out.shape());
  plan.add(Gather{}, found, table, positions);
  plan.add(Copy{}, indices, found);
}

void plan_adaptive_max_pool_backward(Plan& plan, size_t rank, const Tensor& gradient,
                                     const Tensor& self, const Tensor& indices, const Tensor& out) {
  require_gradient_of(self, gradient, out);
  require_rank(self, rank + 1, rank + 2);
  require_rank(gradient, self.rank());
  require_shape(gradient, resized_shape(self, last_sizes(gradient, rank), rank),
                "self's batch and channels");
  require_positions(indices, gradient.shape());
  add_unpooling(plan, math::Combine::kAdd, rank, out, indices, gradient);
}

void plan_max_unpool(Plan& plan, size_t rank, const Tensor& self, const Tensor& indices,
                     const Dims& sizes, const Tensor& out) {
  require_movable(self, out);
  require_shape(out, resized_shape(self, sizes, rank),
                "self's batch and channels, and then outputSize");
  require_positions(indices, self.shape());
  add_unpooling(plan, math::Combine::kReplace, rank, out, indices, self);
}

}  // namespace foothill::ops
