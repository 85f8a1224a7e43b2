// Upsampling and its gradients, for the dimensions after the batch and the channels.
#include <utility>

#include "ops/common/assembly.h"
#include "ops/windows/interpolation.h"
#include "ops/windows/planners.h"

namespace foothill::ops {

using namespace interpolation;

namespace {

constexpr size_t kFirstResized = 2;  // After the batch and the channels.

// As in PyTorch, positions are computed in f32, which holds integers exactly only up to this.
constexpr int64_t kLargestSize = int64_t{1} << 24;

struct Upsample : UpsampleOptions {
  void add_forward(Plan& plan, const Tensor& self, const Dims& sizes, const Tensor& out) const {
    if (!is_nearest()) require_dtype(self, kFloats);
    require_movable(self, out);
    require_shape(out, resized(self, sizes), "self's batch and channels, and then outputSize");
    if (out.count() == 0) return;
    if (is_nearest()) return add_resizing(plan, out, self);
    add_maps(plan, out, self, rank,
             [&](size_t i, LinearMap& map) { add_weights(self.dtype, i, map); });
  }

  void add_backward(Plan& plan, const Tensor& gradient, const Dims& sizes, const Dims& input_shape,
                    const Tensor& out) const {
    require_dtype(gradient, kFloats);
    require_same_dtype(out, gradient);
    require_shape(out, input_shape, "inputSize");
    require_shape(gradient, resized(out, sizes),
                  "inputSize's batch and channels, and then outputSize");
    add_transposed_maps(plan, out, gradient, rank,
                        [&](size_t i, LinearMap& map) { add_weights(out.dtype, i, map); });
  }

  bool is_nearest() const {
    return mode == UpsampleMode::kNearest || mode == UpsampleMode::kNearestExact;
  }

  Nearest nearest(size_t i, int64_t from, int64_t to) const {
    return {from, to, scales[i], mode == UpsampleMode::kNearestExact};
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

  void add_weights(DType dtype, size_t i, LinearMap& map) const {
    if (is_nearest()) {
      const Nearest origins = nearest(i, map.inputs(), map.outputs());
      for (int64_t j = 0; j < map.outputs(); ++j) map.add(j, origins.origin(j), 1);
    } else if (dtype == DType::kF64) {
      Interpolation<double>(map, aligns_corners, scales[i]).add(mode);
    } else {
      Interpolation<float>(map, aligns_corners, scales[i]).add(mode);
    }
  }

  void add_resizing(Plan& plan, View target, View source) const;
};

// Nearest-neighbour resizing only moves elements, so it serves any dtype.
void Upsample::add_resizing(Plan& plan, View target, View source) const {
  const auto along = [&](size_t d) {
    return nearest(d - kFirstResized, source.shape()[d], target.shape()[d]);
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
      evenly = evenly && along(d).repeats_evenly();
    }
  }
  if (evenly) {
    // From the last on, since each adds a dimension.
    for (const size_t d : changed) {
      repeat_each(target, source, d, target.shape()[d] / source.shape()[d]);
    }
    return add_copy(plan, target, source);
  }
  for (const size_t d : changed) {
    Dims shape = source.shape();
    shape[d] = target.shape()[d];
    const View resized = d == changed.back() ? target : plan.temporary(source.dtype, shape);
    const View index = add_literal(plan, along(d).origins());
    plan.add(GatherSlices{d}, resized, source, index);
    source = resized;
  }
}

}  // namespace

void plan_upsample(Plan& plan, const UpsampleOptions& options, const Tensor& self,
                   const Dims& sizes, const Tensor& out) {
  Upsample{options}.add_forward(plan, self, sizes, out);
}

void plan_upsample_backward(Plan& plan, const UpsampleOptions& options, const Tensor& gradient,
                            const Dims& sizes, const Dims& input_shape, const Tensor& out) {
  Upsample{options}.add_backward(plan, gradient, sizes, input_shape, out);
}

}  // namespace foothill::ops
