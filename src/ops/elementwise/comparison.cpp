// IsInf, IsPosInf, IsNegInf and IsClose.
#include "math/lanes.h"
#include "ops/elementwise/planners.h"

namespace foothill::ops {
namespace {

constexpr Elementwise kIsClose(Formula::kIsClose, kRealTypes);
constexpr Elementwise kIsCloseOrBothNan(Formula::kIsCloseOrBothNan, kRealTypes);

}  // namespace

void plan_is_infinity(PlanBuilder builder, int sign, const Tensor& self, const Tensor& out) {
  kEq(builder, self, scalar_named("infinity", sign * math::kInfinity<double>), out);
}

void plan_is_close(PlanBuilder builder, const Tensor& self, const Tensor& other, double rtol,
                   double atol, bool equal_nan, const Tensor& out) {
  if (!(rtol >= 0 && atol >= 0)) {
    refuse("rtol is {} and atol is {}; both must be at least 0", rtol, atol);
  }
  (equal_nan ? kIsCloseOrBothNan : kIsClose)(builder, self, other, scalar_named("rtol", rtol),
                                             scalar_named("atol", atol), out);
}

void plan_is_infinite(PlanBuilder builder, const Tensor& self, const Tensor& out) {
  require_same_shape(out, self);
  builder = builder.in(self.dtype == DType::kF64 ? DType::kF64 : DType::kF32);
  builder.fuse([&](Fusion& fusion) {
    const auto magnitude = fusion.map(Formula::kAbs, {fusion.load(self)});
    const auto infinity = fusion.load(builder.constant(math::kInfinity<double>));
    fusion.store(out, fusion.map(Formula::kEq, {magnitude, infinity}));
  });
}

}  // namespace foothill::ops
