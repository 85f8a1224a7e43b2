// Softmax and the norms. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// batch_norm.cpp
void plan_batch_norm(PlanBuilder builder, const Tensor& input, const MaybeTensor& weight,
                     const MaybeTensor& bias, const MaybeTensor& running_mean,
                     const MaybeTensor& running_variance, bool training, double momentum,
                     double epsilon, const Tensor& out, const Tensor& saved_mean,
                     const Tensor& saved_rstd);
void plan_batch_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                              const MaybeTensor& weight, const MaybeTensor& running_mean,
                              const MaybeTensor& running_variance, const MaybeTensor& saved_mean,
                              const MaybeTensor& saved_rstd, bool training, double epsilon,
                              const Dims& mask, const MaybeTensor& grad_input,
                              const MaybeTensor& grad_weight, const MaybeTensor& grad_bias);
void plan_batch_norm_stats(PlanBuilder builder, const Tensor& input, double epsilon,
                           const Tensor& mean, const Tensor& rstd);
void plan_batch_norm_elemt(PlanBuilder builder, const Tensor& input, const MaybeTensor& weight,
                           const MaybeTensor& bias, const Tensor& mean, const Tensor& rstd,
                           double epsilon, const Tensor& out);
void plan_batch_norm_gather_stats_with_counts(PlanBuilder builder, const Tensor& input,
                                              const Tensor& means, const Tensor& rstds,
                                              const MaybeTensor& running_mean,
                                              const MaybeTensor& running_variance, double momentum,
                                              double epsilon, const Tensor& counts,
                                              const Tensor& mean_out, const Tensor& rstd_out);
void plan_batch_norm_reduce_backward(PlanBuilder builder, const Tensor& gradient,
                                     const Tensor& input, const Tensor& mean, const Tensor& rstd,
                                     const MaybeTensor& weight, bool for_input, bool for_weight,
                                     bool for_bias, const MaybeTensor& sum_out,
                                     const MaybeTensor& centred_sum_out,
                                     const MaybeTensor& grad_weight, const MaybeTensor& grad_bias);
void plan_batch_norm_elemt_backward(PlanBuilder builder, const Tensor& gradient,
                                    const Tensor& input, const Tensor& mean, const Tensor& rstd,
                                    const MaybeTensor& weight, const Tensor& sum,
                                    const Tensor& centred_sum, const Tensor& counts,
                                    const Tensor& out);

// batch_norm_sums.cpp
void plan_batch_norm_reduce(PlanBuilder builder, const Tensor& x, const Tensor& sum,
                            const Tensor& square_sum);
void plan_batch_norm_gather_sums(PlanBuilder builder, const Tensor& sums, const Tensor& square_sums,
                                 const Tensor& counts, const Tensor& running_mean,
                                 const Tensor& running_variance, double momentum, double epsilon,
                                 const Tensor& mean_out, const Tensor& rstd_out);

// gradients.cpp
void plan_layer_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                              const Dims& row, const Tensor& mean, const Tensor& rstd,
                              const MaybeTensor& weight, const MaybeTensor& bias, const Dims& mask,
                              const MaybeTensor& grad_input, const MaybeTensor& grad_weight,
                              const MaybeTensor& grad_bias);
void plan_rms_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x,
                            const Tensor& rstd, const Tensor& gamma, const Tensor& grad_x,
                            const Tensor& grad_gamma);
void plan_group_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                              const Tensor& mean, const Tensor& rstd, const MaybeTensor& gamma,
                              int64_t batch, int64_t channels, int64_t area, int64_t groups,
                              const Dims& mask, const MaybeTensor& grad_input,
                              const MaybeTensor& grad_gamma, const MaybeTensor& grad_beta);

// group_norm_swish.cpp
void plan_group_norm_silu(PlanBuilder builder, const Tensor& x, const MaybeTensor& gamma,
                          const MaybeTensor& beta, int64_t groups, double epsilon,
                          const Tensor& out, const Tensor& mean, const Tensor& rstd);
void plan_group_norm_swish(PlanBuilder builder, const Tensor& x, const Tensor& gamma,
                           const Tensor& beta, int64_t groups, std::string_view format,
                           double epsilon, bool activates, double scale, const Tensor& out,
                           const Tensor& mean, const Tensor& rstd);
void plan_group_norm_swish_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& mean,
                                    const Tensor& rstd, const Tensor& x, const Tensor& gamma,
                                    const Tensor& beta, int64_t groups, std::string_view format,
                                    double scale, bool for_gamma, bool for_beta,
                                    const Tensor& grad_x, const Tensor& grad_gamma,
                                    const Tensor& grad_beta);

// layer_norm.cpp
void plan_rms_norm(PlanBuilder builder, const Tensor& x, const Tensor& gamma, double epsilon,
                   const Tensor& y, const Tensor& rstd);
void plan_add_rms_norm(PlanBuilder builder, const Tensor& x1, const Tensor& x2, const Tensor& gamma,
                       double epsilon, const Tensor& y, const Tensor& rstd, const Tensor& x_out);
void plan_layer_norm(PlanBuilder builder, const Tensor& input, const Dims& row,
                     const MaybeTensor& weight, const MaybeTensor& bias, double epsilon,
                     const Tensor& out, const MaybeTensor& mean, const MaybeTensor& rstd);
void plan_group_norm(PlanBuilder builder, const Tensor& self, const MaybeTensor& gamma,
                     const MaybeTensor& beta, int64_t batch, int64_t channels, int64_t area,
                     int64_t groups, double epsilon, const Tensor& out, const Tensor& mean,
                     const Tensor& rstd);

// renorm.cpp
void plan_inplace_renorm(PlanBuilder builder, const Tensor& self, const Tensor& p, int64_t dim,
                         const Tensor& max_norm);
void plan_renorm(PlanBuilder builder, const Tensor& self, const Tensor& p, int64_t dim,
                 const Tensor& max_norm, const Tensor& out);

// residual_norms.cpp
void plan_add_layer_norm(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                         const Tensor& gamma, const Tensor& beta, double epsilon, bool gives_sum,
                         const Tensor& y, const Tensor& mean, const Tensor& rstd,
                         const Tensor& sum);
void plan_add_layer_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x1,
                                  const Tensor& x2, const Tensor& rstd, const Tensor& mean,
                                  const Tensor& gamma, const MaybeTensor& grad_sum,
                                  const Tensor& grad_x, const Tensor& grad_gamma,
                                  const Tensor& grad_beta);
void plan_deep_norm(PlanBuilder builder, const Tensor& x, const Tensor& gx, const Tensor& beta,
                    const Tensor& gamma, double alpha, double epsilon, const Tensor& mean,
                    const Tensor& rstd, const Tensor& y);
void plan_deep_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x,
                             const Tensor& gx, const Tensor& gamma, const Tensor& mean,
                             const Tensor& rstd, double alpha, const Tensor& grad_x,
                             const Tensor& grad_gx, const Tensor& grad_beta,
                             const Tensor& grad_gamma);
void plan_add_rms_norm_cast(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                            const Tensor& gamma, double epsilon, const Tensor& wide_y,
                            const Tensor& y, const Tensor& rstd, const Tensor& sum);
void plan_gemma_rms_norm(PlanBuilder builder, const Tensor& x, const Tensor& gamma, double epsilon,
                         const Tensor& y, const Tensor& rstd);

// softmax.cpp
void plan_softmax(PlanBuilder builder, Normalize::Kind kind, const Tensor& self, int64_t dim,
                  const Tensor& out);
void plan_softmax_cross_entropy_with_logits(PlanBuilder builder, const Tensor& features,
                                            const Tensor& labels, const Tensor& loss,
                                            const Tensor& backprop);
void plan_softmax_backward(PlanBuilder builder, bool is_log, const Tensor& gradient,
                           const Tensor& output, int64_t dim, const Tensor& out);

}  // namespace foothill::ops
