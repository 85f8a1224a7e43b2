// Optimiser steps and loss scaling. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// adamw.cpp
void plan_adamw(PlanBuilder builder, const Tensor& variable, const Tensor& m, const Tensor& v,
                const MaybeTensor& max_v, const Tensor& grad, const Tensor& step, float lr,
                double beta1, double beta2, float weight_decay, float eps, bool amsgrad,
                bool maximize);

// loss_scaling.cpp
void plan_unscale(PlanBuilder builder, const Tensors& grads, const Tensor& found_inf,
                  const Tensor& inv_scale);
void plan_update_scale(PlanBuilder builder, const Tensor& current_scale,
                       const Tensor& growth_tracker, const Tensor& found_inf, double growth,
                       double backoff, int64_t interval, const Tensor& scale_out,
                       const Tensor& tracker_out);

}  // namespace foothill::ops
