// IsPosInf, IsNegInf and IsClose.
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

}  // namespace foothill::ops
