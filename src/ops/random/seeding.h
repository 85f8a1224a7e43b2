// The steps that draw random numbers.
#pragma once

#include <initializer_list>

#include "ops/random/planners.h"

namespace foothill::ops {

using Distribution = decltype(Random::distribution);

inline void add_random(PlanBuilder builder, const View& out, const Distribution& distribution,
                       const Seed& seed) {
  Step& step = builder.add(Random{{seed.seed, seed.offset}, distribution}, out);
  if (seed.seed_tensor == nullptr) return;
  for (const Tensor* word : {seed.seed_tensor, seed.offset_tensor}) {
    if (word->rank() > 0) require_shape(*word, {1}, "one element");
  }
  step.set(Random::kSeed, *seed.seed_tensor).set(Random::kOffset, *seed.offset_tensor);
}

// A new f32 or f64 temporary of uniform draws from [0, 1), the same as aclnnInplaceUniform's.
inline View add_unit_draws(PlanBuilder builder, DType dtype, const Dims& shape, const Seed& seed) {
  View draws = builder.empty(dtype, shape);
  add_random(builder, draws, math::UniformReals{0, 1, 1, {0, 1}}, seed);
  return draws;
}

inline void require_probability(const char* name, double value) {
  if (!Interval<double>{0, 1}.contains(value))
    refuse("{} is {}; it must be in [0, 1]", name, value);
}

}  // namespace foothill::ops
