// Binary arithmetic that needs more than one formula.
#include <cmath>

#include "ops/elementwise/planners.h"

namespace foothill::ops {
namespace {

constexpr Elementwise kAddScaled(Formula::kAddScaled, kOrderedTypes | kComplexTypes);
constexpr Elementwise kSubScaled(Formula::kSubScaled, kNumberTypes | kComplexTypes);
constexpr Elementwise kMulScaled(Formula::kMulScaled, kFloats);
constexpr Elementwise kTruncDiv(Formula::kTruncDiv, kNumberTypes);

bool is_one(const Tensor& scalar) {
  return category(scalar.dtype) != Category::kComplex && scalar.constant.as<double>() == 1;
}

}  // namespace

void plan_outer(PlanBuilder builder, const Tensor& self, const Tensor& vec2, const Tensor& out) {
  require_rank(self, 1);
  require_rank(vec2, 1);
  kMul(builder, with_view(self, unsqueezed(self, 1)), vec2, out);
}

void plan_reversed_sub(PlanBuilder builder, const Tensor& self, const Tensor& other,
                       const Tensor& alpha, const Tensor& out) {
  plan_sub(builder, other, self, alpha, out);
}

void plan_masked_scale(PlanBuilder builder, const Tensor& self, const Tensor& mask, double scale,
                       const Tensor& out) {
  kMulScaled(builder, self, mask, scalar_named("scale", scale), out);
}

void plan_complex(PlanBuilder builder, Formula coordinates, const Tensor& first,
                  const Tensor& second, const Tensor& out) {
  require_same_dtype(second, first);
  require_broadcast_shape(out, first, second);
  builder.add(Map{coordinates, first.dtype == DType::kF64 ? DType::kC128 : DType::kC64}, out,
              broadcast(first, out.shape()), broadcast(second, out.shape()));
}

void plan_add(PlanBuilder builder, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out) {
  is_one(alpha) ? kAdd(builder, self, other, out) : kAddScaled(builder, self, other, alpha, out);
}

void plan_sub(PlanBuilder builder, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out) {
  is_one(alpha) ? kSub(builder, self, other, out) : kSubScaled(builder, self, other, alpha, out);
}

void plan_power(PlanBuilder builder, const Tensor& self, const Tensor& exponent,
                const Tensor& out) {
  const Scalar& value = exponent.constant;
  const auto number = value.as<double>();
  if (kFloats.contains(exponent.dtype) && std::abs(number) == 0.5) {
    return (number > 0 ? kSqrt : kRsqrt)(builder, self, out);
  }
  // An integer scalar wraps in a sum or a product, but a wrapped exponent would change the result.
  if (kCommonIntegers.contains(self.dtype) && kIntegers.contains(exponent.dtype) &&
      (!value.fits(self.dtype) || (self.dtype == DType::kU8 && number < 0))) {
    refuse("exponent is {}; it must be within the range of {}'s dtype, {}", to_string(value),
           self.name, name(self.dtype));
  }
  kPow(builder, self, exponent, out);
}

void plan_rounded_division(PlanBuilder builder, const Tensor& self, const Tensor& other,
                           int32_t mode, const Tensor& out) {
  if (mode < 0 || mode > 2) {
    refuse("mode is {}; it must be 0 (no rounding), 1 (towards zero) or 2 (down)", mode);
  }
  constexpr std::array kByMode{kDiv, kTruncDiv, kFloorDiv};
  kByMode[mode](builder, self, other, out);
}

}  // namespace foothill::ops
