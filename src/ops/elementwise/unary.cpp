// Unary operators that need more than a formula.
#include <cmath>

#include "ops/elementwise/planners.h"
#include "ops/elementwise/through_floats.h"

namespace foothill::ops {
namespace {

constexpr Elementwise kRoundScaled(Formula::kRoundScaled, kFloats);
constexpr Elementwise kBitwiseNot(Formula::kBitwiseNot, kBoolType | kCommonIntegers);
constexpr Elementwise kLogit(Formula::kLogit, kRealTypes);

}  // namespace

void plan_logit(PlanBuilder builder, const Tensor& self, double eps, const Tensor& out) {
  kLogit(builder, self, scalar_named("eps", eps), out);
}

void plan_round_decimals(PlanBuilder builder, const Tensor& self, int64_t decimals,
                         const Tensor& out) {
  // An integer has no decimals to lose, and a double cannot hold every int64.
  if (kIntegers.contains(self.dtype) && decimals >= 0) {
    require_same_dtype(out, self);
    return kRound(builder, self, out);
  }
  const double power = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  apply_through_floats(builder, DType::kF64, self, out, [&](const Tensor& x, const Tensor& result) {
    kRoundScaled(builder, x, scalar_named("decimals", decimals < 0 ? 1 : power),
                 scalar_named("decimals", decimals < 0 ? power : 1), result);
  });
}

void plan_bitwise_not(PlanBuilder builder, const Tensor& self, const Tensor& out) {
  (self.dtype == DType::kBool ? kLogicalNot : kBitwiseNot)(builder, self, out);
}

}  // namespace foothill::ops
