// Low-rank adapters. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

void plan_add_lora(PlanBuilder builder, const Tensor& y, const Tensor& x, const Tensor& up,
                   const Tensor& indices, const MaybeTensor& down, int64_t layer, double scale,
                   int64_t first_column, int64_t columns, const Tensor& out);

}  // namespace foothill::ops
