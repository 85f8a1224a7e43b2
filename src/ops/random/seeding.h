// The two ways in which a random operator gets its seed and offset.
#pragma once

#include <initializer_list>

#include "ops/common/operator.h"

namespace foothill::ops {

using Distribution = decltype(Random::distribution);

inline void add_random(Plan& plan, const View& out, const Distribution& distribution, uint64_t seed,
                       uint64_t offset) {
  plan.add(Random{{seed, offset}, distribution}, out);
}

inline void add_random(Plan& plan, const View& out, const Distribution& distribution,
                       const Tensor& seed, const Tensor& offset_tensor, uint64_t offset) {
  for (const Tensor* word : {&seed, &offset_tensor}) {
    require_dtype(*word, {DType::kI64});
    if (word->rank() > 0) require_shape(*word, {1}, "one element");
  }
  plan.add(Random{{0, offset}, distribution}, out, seed, offset_tensor);
}

// A new temporary, f32 or f64, of what aclnnInplaceUniform draws from [0, 1).
template <class... Seeding>
View add_unit_draws(Plan& plan, DType dtype, const Dims& shape, const Seeding&... seeding) {
  View draws = plan.temporary(dtype, shape);
  add_random(plan, draws, math::UniformReals{0, 1, 1, {0, 1}}, seeding...);
  return draws;
}

inline void require_probability(const char* name, double value) {
  if (!Interval<double>{0, 1}.contains(value))
    refuse("{} is {}; it must be in [0, 1]", name, value);
}

}  // namespace foothill::ops
