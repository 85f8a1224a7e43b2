// Fake quantisation, which rounds floats to the values that integers would stand for.
#include "math/formula_list.h"
#include "ops/common/along.h"
#include "ops/loss/reduction.h"
#include "ops/quantization/planners.h"

namespace foothill::ops {

namespace {

void check_fake_quant(const Tensor& self, int64_t lowest, int64_t highest, const Tensor& out,
                      const Tensor& mask) {
  require_like(out, self);
  require_same_shape(mask, self);
  if (lowest > highest) refuse("quantMin is {}; it must be at most quantMax, {}", lowest, highest);
}

// As in PyTorch, self is multiplied by the scale's reciprocal, and a zero point that is a float is
// added before the rounding.
void add_fake_quant(PlanBuilder builder, const View& self, const View& scale,
                    const View& zero_point, int64_t lowest, int64_t highest, const View& out,
                    const View& mask) {
  using enum Formula;
  builder.in(computed(self.dtype)).fuse([&](Fusion& fusion) {
    const auto step = fusion.load(scale);
    const auto zero = fusion.load(zero_point);
    const auto steps = fusion.map(kMul, {fusion.load(self), fusion.map(kReciprocal, {step})});
    const auto level = kFloats.contains(zero_point.dtype)
                           ? fusion.map(kRound, {fusion.map(kAdd, {steps, zero})})
                           : fusion.map(kAdd, {fusion.map(kRound, {steps}), zero});
    const auto clamped =
        fusion.map(kClamp, {level}, {static_cast<double>(lowest), static_cast<double>(highest)});
    fusion.store(out, fusion.map(kMul, {fusion.map(kSub, {clamped, zero}), step}));
    fusion.store(mask, fusion.map(kEq, {level, clamped}));
  });
}

}  // namespace

void plan_fake_quant(PlanBuilder builder, const Tensor& self, const Tensor& scale,
                     const Tensor& zero_point, float enabled, int64_t lowest, int64_t highest,
                     const Tensor& out, const Tensor& mask) {
  check_fake_quant(self, lowest, highest, out, mask);
  const View step = single_element(scale);
  const View zero = single_element(zero_point);
  if (enabled >= 1) return add_fake_quant(builder, self, step, zero, lowest, highest, out, mask);
  builder.store(out, self);
  builder.store(mask, filled(1, {}, DType::kBool));
}

void plan_fake_quant_by_channel(PlanBuilder builder, const Tensor& self, const Tensor& scale,
                                const Tensor& zero_point, int64_t axis, int64_t lowest,
                                int64_t highest, const Tensor& out, const Tensor& mask) {
  check_fake_quant(self, lowest, highest, out, mask);
  require_rank(self, 1, kUsualMaxRank);
  const size_t dim = wrap_dim_of_any_rank(axis, self, "axis");
  const auto by_channel = [&](const Tensor& vector) {
    require_shape(vector, {self.shape()[dim]}, "self's size along axis");
    return broadcast_along(vector, self.shape(), dim);
  };
  const View steps = by_channel(scale);
  add_fake_quant(builder, self, steps, by_channel(zero_point), lowest, highest, out, mask);
}

}  // namespace foothill::ops
