// Choosing tokens from logits. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// top_k_top_p.cpp
void plan_apply_top_k_top_p(PlanBuilder builder, const Tensor& logits, const MaybeTensor& p,
                            const MaybeTensor& k, const Tensor& out);

// The flags ask for `kept_logits`, and for the list of candidates: `tokens` and `probabilities`.
struct SampleOutputs {
  Tensor choice;
  bool wants_logits;
  MaybeTensor kept_logits;
  bool wants_candidates = false;
  MaybeTensor tokens = {};
  MaybeTensor probabilities = {};
};

inline constexpr int64_t kLargestTopK = 1024;

void plan_top_k_top_p_sample(PlanBuilder builder, const Tensor& logits, const Tensor& k,
                             const Tensor& p, const MaybeTensor& q, const MaybeTensor& min_p,
                             double epsilon, int64_t largest_k, bool are_logits,
                             const SampleOutputs& out);

}  // namespace foothill::ops
