// Manifold-constrained hyper-connections (mHC), which widen a transformer's residual to n streams.
// A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// mhc.cpp
void plan_mhc_pre(PlanBuilder builder, int64_t precision, const Tensor& x, const Tensor& phi,
                  const Tensor& alpha, const Tensor& bias, const MaybeTensor& gamma,
                  double norm_epsilon, double gate_epsilon, const Tensor& layer_input,
                  const Tensor& post, const Tensor& residual, const MaybeTensor& rstd,
                  const MaybeTensor& mix, const MaybeTensor& pre);
void plan_mhc_post(PlanBuilder builder, const Tensor& x, const MaybeTensor& residual,
                   const Tensor& layer_output, const Tensor& post, const Tensor& out);
void plan_mhc_sinkhorn(PlanBuilder builder, const Tensor& x, double epsilon, int64_t iterations,
                       const Tensor& out);

}  // namespace foothill::ops
