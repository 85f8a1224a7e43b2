// Choosing tokens from logits. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// top_k_top_p.cpp
void plan_apply_top_k_top_p(PlanBuilder builder, const Tensor& logits, const MaybeTensor& p,
                            const MaybeTensor& k, const Tensor& out);

}  // namespace foothill::ops
