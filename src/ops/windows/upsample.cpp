// Upsampling and its gradients, for the dimensions after the batch and the channels.
#include <utility>

#include "ops/common/modes.h"
#include "ops/common/pieces.h"
#include "ops/windows/planners.h"
#include "ops/windows/separable.h"

namespace foothill::ops {

namespace {

constexpr size_t kFirstResized = 2;  // After the batch and the channels.

// As in PyTorch, positions are computed in f32, which holds integers exactly only up to this.
constexpr int64_t kLargestSize = int64_t{1} << 24;

struct Upsample : UpsampleOptions {
  void add_forward(PlanBuilder builder, const Tensor& self, const Dims& sizes,
                   const Tensor& out) const {
    if (!is_nearest()) require_dtype(self, kFloats);
    require_movable(self, out);
    require_shape(out, resized(self, sizes), "self's batch and channels, and then outputSize");
    if (out.count() == 0) return;
    if (is_nearest()) return add_resizing(builder, out, self);
    add_resampling(builder, out, self, rank, false, [&](size_t i) { return along(i, out.dtype); });
  }

  void add_backward(PlanBuilder builder, const Tensor& gradient, const Dims& sizes,
                    const Dims& input_shape, const Tensor& out) const {
    require_dtype(gradient, kFloats);
    require_same_dtype(out, gradient);
    require_shape(out, input_shape, "inputSize");
    require_shape(gradient, resized(out, sizes),
                  "inputSize's batch and channels, and then outputSize");
    add_resampling(builder, out, gradient, rank, true,
                   [&](size_t i) { return along(i, out.dtype); });
  }

  bool is_nearest() const { return math::Resampling{mode}.is_nearest(); }

  math::Resampling along(size_t i, DType dtype) const {
    return {mode, scales[i], aligns_corners, dtype == DType::kF64};
  }

  Dims resized(const Tensor& source, const Dims& sizes) const {
    require_rank(source, kFirstResized + rank);
    if (sizes.size() != rank)
      refuse("outputSize has {} values; it must have {}", sizes.size(), rank);
    Dims shape = source.shape();
    for (size_t i = 0; i < rank; ++i) {
      if (sizes[i] < 1 || sizes[i] > kLargestSize)
        refuse("outputSize holds {}; each must be in [1, 2^24]", sizes[i]);
      if (std::exchange(shape[kFirstResized + i], sizes[i]) == 0) {
        refuse("{} has shape {}; what is resized must have at least size 1", source.name,
               to_string(source.shape()));
      }
    }
    return shape;
  }

  void add_resizing(PlanBuilder builder, View target, View source) const;
};

// Rounding can spoil this even where the sizes divide.
bool repeats_evenly(const math::Resampler& nearest, int64_t from, int64_t to) {
  if (to % from != 0) return false;
  const int64_t repeats = to / from;
  for (int64_t i = 0; i < from; ++i) {
    if (nearest.origin(i * repeats) != i || nearest.origin((i + 1) * repeats - 1) != i)
      return false;
  }
  return true;
}

// Nearest-neighbour resizing only moves elements, so it serves any dtype.
void Upsample::add_resizing(PlanBuilder builder, View target, View source) const {
  const auto nearest = [&](size_t d) {
    return math::Resampler(along(d - kFirstResized, source.dtype), source.shape()[d],
                           target.shape()[d]);
  };
  // What shrinks goes first, so that no temporary is larger than both tensors. Otherwise the last
  // dimension does, whose elements are moved singly.
  SmallVector<size_t, 3> changed;
  bool evenly = true;
  for (const bool shrinks : {true, false}) {
    for (size_t d = source.rank(); d-- > kFirstResized;) {
      const int64_t from = source.shape()[d];
      const int64_t to = target.shape()[d];
      if (shrinks ? to >= from : to <= from) continue;
      changed.push_back(d);
      evenly = evenly && repeats_evenly(nearest(d), from, to);
    }
  }
  if (evenly) {
    // From the last on, since each adds a dimension.
    for (const size_t d : changed) {
      repeat_each(target, source, d, target.shape()[d] / source.shape()[d]);
    }
    return builder.store(target, source);
  }
  for (const size_t d : changed) {
    Dims shape = source.shape();
    shape[d] = target.shape()[d];
    const View resized = d == changed.back() ? target : builder.empty(source.dtype, shape);
    std::vector<int64_t> origins(shape[d]);
    std::ranges::generate(
        origins, [rule = nearest(d), i = int64_t{0}]() mutable { return rule.origin(i++); });
    const View index = builder.literal(std::move(origins));
    builder.add(GatherSlices{d}, resized, source, index);
    source = resized;
  }
}

}  // namespace

void plan_upsample(PlanBuilder builder, const UpsampleOptions& options, const Tensor& self,
                   const Dims& sizes, const Tensor& out) {
  Upsample{options}.add_forward(builder, self, sizes, out);
}

void plan_upsample_backward(PlanBuilder builder, const UpsampleOptions& options,
                            const Tensor& gradient, const Dims& sizes, const Dims& input_shape,
                            const Tensor& out) {
  Upsample{options}.add_backward(builder, gradient, sizes, input_shape, out);
}

void plan_resize(PlanBuilder builder, const Tensor& self, const std::vector<float>& scales,
                 std::string_view mode, const Tensor& out) {
  if (mode != "nearest" && mode != "bilinear") {
    refuse_mode("mode", fmt::format(R"("{:.32}")", mode), R"("nearest" or "bilinear")");
  }
  require_rank(self, 4);
  require_rank(out, 4);
  if (scales.size() != 4 || scales[0] != 1 || scales[1] != 1) {
    refuse("scales must be 4 numbers, of which the first two are 1");
  }
  for (const size_t d : {2, 3}) {
    // A scale that the caller has computed from the sizes may be rounded either way.
    const double exact = static_cast<double>(self.shape()[d]) * scales[d];
    const auto size = static_cast<double>(out.shape()[d]);
    if (size >= 1 && size > exact - 1 && size <= exact * (1 + 0x1p-22)) continue;
    refuse("out has shape {}; size {} must be at least 1, and be self's {} times the {} of scales",
           to_string(out.shape()), d, self.shape()[d], scales[d]);
  }
  plan_upsample(builder, {mode == "nearest" ? UpsampleMode::kNearest : UpsampleMode::kLinear, 2},
                self, {out.shape()[2], out.shape()[3]}, out);
}

}  // namespace foothill::ops
