// Activations and gated linear units.
#include "ops/elementwise/activation.h"
#include "ops/elementwise/planners.h"
#include "ops/elementwise/through_floats.h"

namespace foothill::ops {
namespace {

constexpr Elementwise kSwiGlu(Formula::kSwiGlu, kFloats);
constexpr Elementwise kGelu(Formula::kGelu, kFloats);
constexpr Elementwise kHardsigmoid(Formula::kHardsigmoid, kFloats);
constexpr Elementwise kPrelu(Formula::kPrelu, kFloats);

}  // namespace

bool asks_for_tanh(int64_t approximate) {
  if (approximate != 0 && approximate != 1) {
    refuse("approximate is {}; it must be 0 (erf) or 1 (tanh)", approximate);
  }
  return approximate == 1;
}

std::array<Tensor, 2> halves_of(const Tensor& whole, int64_t dim) {
  require_dtype(whole, kFloats);
  require_rank(whole, 1, kUsualMaxRank);
  const size_t cut = wrap_dim(dim, whole);
  const int64_t size = whole.shape()[cut];
  if (size % 2 != 0) {
    refuse("{} has size {} along dim {}; it must be even, to be cut in two", whole.name, size, dim);
  }
  return {with_view(whole, sliced(whole, cut, 0, size / 2)),
          with_view(whole, sliced(whole, cut, size / 2, size / 2))};
}

void require_like_half(const Tensor& out, const Tensor& half) {
  require_same_dtype(out, half);
  require_shape(out, half.shape(), "the shape of half of the input");
}

Tensor slopes_for(const Tensor& self, const Tensor& weight) {
  require_dtype(self, kFloats);
  require_same_dtype(weight, self);
  View slopes = squeezed(weight);
  if (slopes.rank() == 0) return with_view(weight, slopes);
  if (slopes.rank() > 1 || self.rank() < 2 || slopes.count() != self.shape()[1]) {
    refuse(
        "weight has shape {}; it must hold one number, or one for each channel of self, whose "
        "shape is {}",
        to_string(weight.shape()), to_string(self.shape()));
  }
  while (slopes.rank() + 1 < self.rank()) slopes = unsqueezed(slopes, slopes.rank());
  return with_view(weight, slopes);
}

void plan_gelu(PlanBuilder builder, const Tensor& self, int64_t approximate, const Tensor& out) {
  (asks_for_tanh(approximate) ? kTanhGelu : kGelu)(builder, self, out);
}

void plan_swiglu(PlanBuilder builder, const Tensor& x, int64_t dim, const Tensor& out) {
  const auto [gate, linear] = halves_of(x, dim);
  require_like_half(out, gate);
  kSwiGlu(builder, gate, linear, out);
}

void plan_geglu(PlanBuilder builder, const Tensor& self, int64_t dim, int64_t approximate,
                bool activate_left, const Tensor& out, const Tensor& gelu_out) {
  const auto [left, right] = halves_of(self, dim);
  require_like_half(out, left);
  require_like_half(gelu_out, left);
  const Formula gelu = asks_for_tanh(approximate) ? Formula::kTanhGelu : Formula::kGelu;
  const View gate = builder.empty(computed(self.dtype), out.shape());
  builder.add(Map{gelu, gate.dtype}, gate, activate_left ? left : right);
  builder.add(Map{Formula::kMul, gate.dtype}, out, gate, activate_left ? right : left);
  builder.add(Copy{}, gelu_out, gate);
}

void plan_glu(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& out) {
  const auto [linear, gate] = halves_of(self, dim);
  require_like_half(out, gate);
  kGlu(builder, linear, gate, out);
}

void plan_elu(PlanBuilder builder, const Tensor& self, const Tensor& alpha, const Tensor& scale,
              const Tensor& input_scale, const Tensor& out) {
  apply_through_floats(builder, DType::kF32, self, out, [&](const Tensor& x, const Tensor& result) {
    kElu(builder, x, alpha, scale, input_scale, result);
  });
}

void plan_hardsigmoid(PlanBuilder builder, const Tensor& self, const Tensor& out) {
  apply_through_floats(builder, DType::kF32, self, out, [&](const Tensor& x, const Tensor& result) {
    kHardsigmoid(builder, x, result);
  });
}

void plan_celu(PlanBuilder builder, const Tensor& self, const Tensor& alpha, const Tensor& out) {
  const double value = real_value(alpha);
  if (value == 0) refuse("alpha is 0; self is divided by it");
  kElu(builder, self, alpha, scalar_named("scale", 1.0), scalar_named("1 / alpha", 1 / value), out);
}

void plan_prelu(PlanBuilder builder, const Tensor& self, const Tensor& weight, const Tensor& out) {
  const Tensor slopes = slopes_for(self, weight);
  require_same_dtype(out, self);
  kPrelu(builder, self, slopes, out);
}

}  // namespace foothill::ops
