// Optimiser steps and loss scaling. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// adamw.cpp
void plan_adamw(PlanBuilder builder, const Tensor& variable, const Tensor& m, const Tensor& v,
                const MaybeTensor& max_v, const Tensor& grad, const Tensor& step, float lr,
                double beta1, double beta2, float weight_decay, float eps, bool amsgrad,
                bool maximize);

// apply_adam.cpp
// The numbers are tensors of one element. The powers are the betas' own, for the bias corrections.
struct AdamNumbers {
  Tensor beta1_power;
  Tensor beta2_power;
  Tensor lr;
  Tensor beta1;
  Tensor beta2;
  Tensor epsilon;
};

void plan_apply_adam(PlanBuilder builder, const AdamNumbers& numbers, const Tensor& variable,
                     const Tensor& m, const Tensor& v, const Tensor& grad, bool nesterov);
void plan_apply_adamw(PlanBuilder builder, const AdamNumbers& numbers, const Tensor& variable,
                      const Tensor& m, const Tensor& v, const Tensor& weight_decay,
                      const Tensor& grad, const MaybeTensor& max_v, bool amsgrad, bool maximize);

// loss_scaling.cpp
void plan_unscale(PlanBuilder builder, const Tensors& grads, const Tensor& found_inf,
                  const Tensor& inv_scale);
void plan_update_scale(PlanBuilder builder, const Tensor& current_scale,
                       const Tensor& growth_tracker, const Tensor& found_inf, double growth,
                       double backoff, int64_t interval, const Tensor& scale_out,
                       const Tensor& tracker_out);

// sgd.cpp
struct SgdOptions {
  double weight_decay;
  double momentum;
  double lr;
  double dampening;
  bool nesterov;
  bool maximize;
  bool is_first_step;
};
void plan_sgd(PlanBuilder builder, const SgdOptions& options, const Tensors& params,
              const Tensors& grads, const MaybeTensors& buffers, const MaybeTensor& grad_scale);

}  // namespace foothill::ops
