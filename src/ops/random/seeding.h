// The steps that draw random numbers.
#pragma once

#include <initializer_list>

#include "ops/random/planners.h"

namespace foothill::ops {

using Distribution = decltype(Random::distribution);

inline void add_random(Plan& plan, const View& out, const Distribution& distribution,
                       const Seed& seed) {
  Step& step = plan.add(Random{{seed.seed, seed.offset}, distribution}, out);
  if (seed.seed_tensor == nullptr) return;
  for (const Tensor* word : {seed.seed_tensor, seed.offset_tensor}) {
    if (word->rank() > 0) require_shape(*word, {1}, "one element");
    step.inputs.push_back(*word);
  }
}

// A new f32 or f64 temporary of uniform draws from [0, 1), the same as aclnnInplaceUniform's.
inline View add_unit_draws(Plan& plan, DType dtype, const Dims& shape, const Seed& seed) {
  View draws = plan.temporary(dtype, shape);
  add_random(plan, draws, math::UniformReals{0, 1, 1, {0, 1}}, seed);
  return draws;
}

inline void require_probability(const char* name, double value) {
  if (!Interval<double>{0, 1}.contains(value))
    refuse("{} is {}; it must be in [0, 1]", name, value);
}

}  // namespace foothill::ops
