#include "base/limits.h"
#include "ops/random/planners.h"
#include "ops/random/seeding.h"

namespace foothill::ops {
namespace {

math::UniformReals reals_between(const Tensor& self, double from, double to) {
  require_dtype(self, kFloats);
  const Interval<double> range{-largest_finite(self.dtype), largest_finite(self.dtype)};
  if (!range.contains(from) || !range.contains(to)) {
    refuse("from is {} and to is {}; for {} of dtype {}, both must be in [{}, {}]", from, to,
           self.name, name(self.dtype), range.lowest, range.highest);
  }
  if (from > to) refuse("from is {} and to is {}; from must not be greater than to", from, to);
  const Interval<double> limits = representable_within(self.dtype, from, to);
  if (limits.lowest > limits.highest) {
    const auto nearest = Scalar::of(from).to(self.dtype).as<double>();
    return {nearest, -0.0, 1, {nearest, nearest}};  // Adding -0 keeps the sign of a zero.
  }
  const double scale = to - from > largest_finite(computed(self.dtype)) ? 2 : 1;
  return {from / scale, to / scale - from / scale, scale, limits};
}

}  // namespace

void plan_uniform(PlanBuilder builder, const Tensor& self, double from, double to,
                  const Seed& seed) {
  if (kIntegers.contains(self.dtype)) {
    const Tensor draws = with_view(self, builder.empty(DType::kF32, self.shape()));
    plan_uniform(builder, draws, from, to, seed);
    builder.add(Copy{}, self, draws);
    return;
  }
  add_random(builder, self, reals_between(self, from, to), seed);
}

}  // namespace foothill::ops
