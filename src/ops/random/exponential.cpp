// The exponential distribution, by inverting its distribution function.
#include <cmath>

#include "math/formula_list.h"
#include "ops/random/planners.h"
#include "ops/random/seeding.h"

namespace foothill::ops {

void plan_exponential(PlanBuilder builder, const Tensor& self, int64_t count, double rate,
                      const Seed& seed) {
  if (count != self.count()) {
    refuse("count is {}; it must be the number of selfRef's elements, {}", count, self.count());
  }
  if (!std::isfinite(rate) || rate <= 0)
    refuse("lambd is {}; it must be positive and finite", rate);
  // Samplers divide by these numbers, so none may be 0 or round to it.
  constexpr double kHalfStep = 0x1p-25;
  const double smallest = self.dtype == DType::kF16 ? 0x1p-24 : 0x1p-126;
  const View draws = add_unit_draws(builder, DType::kF32, self.shape(), seed);
  builder.fuse([&](Fusion& fusion) {
    using enum Formula;
    const auto unit = fusion.map(kClampMin, {fusion.load(draws)}, {kHalfStep});
    const auto logarithm = fusion.map(kLog1p, {fusion.map(kNeg, {unit})});
    const auto value = fusion.map(kDiv, {logarithm, fusion.load(builder.constant(-rate))});
    fusion.store(self, fusion.map(kClampMin, {value}, {smallest}));
  });
}

}  // namespace foothill::ops
