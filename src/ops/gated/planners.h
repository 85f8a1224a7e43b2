// Fused gated activations and their gradients. A planner expects the dtypes that operators.toml
// declares.
#pragma once

#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// gated_units.cpp
void plan_swiglu_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x, int64_t dim,
                          const Tensor& out);
void plan_geglu_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& self,
                         const Tensor& gelu, int64_t dim, int64_t approximate, bool activate_left,
                         const Tensor& out);
void plan_gelu_mul(PlanBuilder builder, const Tensor& input, std::string_view approximate,
                   const Tensor& out);
void plan_clipped_swiglu(PlanBuilder builder, const Tensor& x, const MaybeTensor& group_sizes,
                         int64_t dim, double alpha, double limit, double bias, bool interleaved,
                         const Tensor& out);

}  // namespace foothill::ops
