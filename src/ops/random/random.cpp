#include "base/limits.h"
#include "ops/random/planners.h"
#include "ops/random/seeding.h"

namespace foothill::ops {
namespace {

math::UniformIntegers integers_among(DType dtype, Interval<int64_t> values) {
  Interval<int64_t> limits = representable_within(dtype, values);
  if (limits.lowest > limits.highest) limits = {values.lowest, values.lowest};
  return {values.lowest,
          static_cast<uint64_t>(values.highest) - static_cast<uint64_t>(values.lowest) + 1, limits};
}

math::UniformIntegers integers_between(const Tensor& self, int64_t from, int64_t to) {
  if (from >= to) refuse("from is {} and to is {}; from must be less than to", from, to);
  const Interval<int64_t> range = integer_range(self.dtype);
  if (!range.contains(from) || !range.contains(to - 1)) {
    refuse("from is {} and to is {}; for {} of dtype {}, from and to - 1 must be in [{}, {}]", from,
           to, self.name, name(self.dtype), range.lowest, range.highest);
  }
  return integers_among(self.dtype, {from, to - 1});
}

}  // namespace

void plan_random(PlanBuilder builder, const Tensor& self, int64_t from, int64_t to,
                 const Seed& seed) {
  add_random(builder, self, integers_between(self, from, to), seed);
}

void plan_random_without_range(PlanBuilder builder, const Tensor& self, const Seed& seed) {
  add_random(builder, self, integers_among(self.dtype, {0, largest_exact_integer(self.dtype)}),
             seed);
}

}  // namespace foothill::ops
