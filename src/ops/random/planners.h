// Random numbers and dropout. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// A position in the random stream: two numbers, or two int64 tensors and an offset to add.
struct Seed {
  Seed(uint64_t seed_value, uint64_t offset_value) : seed(seed_value), offset(offset_value) {}
  Seed(const Tensor& seed_word, const Tensor& offset_word, uint64_t added_offset)
      : offset(added_offset), seed_tensor(&seed_word), offset_tensor(&offset_word) {}

  uint64_t seed = 0;
  uint64_t offset;
  const Tensor* seed_tensor = nullptr;
  const Tensor* offset_tensor = nullptr;
};

// distributions.cpp
void plan_normal(PlanBuilder builder, const Tensor& self, float mean, float deviation,
                 const Seed& seed);
void plan_normal_tensor_tensor(PlanBuilder builder, const Tensor& mean, const Tensor& deviation,
                               const Seed& seed, const Tensor& out);
void plan_normal_tensor_float(PlanBuilder builder, const Tensor& mean, float deviation,
                              const Seed& seed, const Tensor& out);
void plan_normal_float_tensor(PlanBuilder builder, float mean, const Tensor& deviation,
                              const Seed& seed, const Tensor& out);
void plan_bernoulli(PlanBuilder builder, const Tensor& self, const Tensor& probability,
                    const Seed& seed);
void plan_randperm(PlanBuilder builder, int64_t n, const Seed& seed, const Tensor& out);
void plan_multinomial(PlanBuilder builder, const Tensor& self, int64_t samples, bool replacement,
                      const Seed& seed, const Tensor& out);
void plan_rrelu(PlanBuilder builder, const Tensor& self, const Tensor& noise, const Tensor& lower,
                const Tensor& upper, bool training, const Seed& seed, const Tensor& out);
void plan_bernoulli_like(PlanBuilder builder, const Tensor& self, const Tensor& probability,
                         const Seed& seed, const Tensor& out);

// dropout.cpp
void plan_dropout_mask(PlanBuilder builder, const Dims& shape, double probability, const Seed& seed,
                       const Tensor& out);
void plan_apply_dropout_mask(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                             double probability, const Tensor& out);
void plan_dropout(PlanBuilder builder, const Tensor& input, double probability, const Seed& seed,
                  const Tensor& out, const Tensor& mask_out);

// exponential.cpp
void plan_exponential(PlanBuilder builder, const Tensor& self, int64_t count, double rate,
                      const Seed& seed);

// random.cpp
void plan_random(PlanBuilder builder, const Tensor& self, int64_t from, int64_t to,
                 const Seed& seed);
void plan_random_without_range(PlanBuilder builder, const Tensor& self, const Seed& seed);

// uniform.cpp
void plan_uniform(PlanBuilder builder, const Tensor& self, double from, double to,
                  const Seed& seed);

}  // namespace foothill::ops
