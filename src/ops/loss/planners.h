// Losses and their gradients. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <string_view>

#include "math/formula_list.h"
#include "ops/common/checks.h"

namespace foothill::ops {

// class_indices.cpp
void plan_nll_loss(PlanBuilder builder, bool is_2d, const Tensor& self, const Tensor& target,
                   const Tensor& weight, int64_t reduction_code, int64_t ignore_index,
                   const Tensor& out, const Tensor& total_weight_out);
void plan_nll_loss_backward(PlanBuilder builder, bool is_2d, const Tensor& grad_output,
                            const Tensor& self, const Tensor& target, const Tensor& weight,
                            int64_t reduction_code, int64_t ignore_index,
                            const Tensor& total_weight, const Tensor& out);
void plan_multilabel_margin_loss(PlanBuilder builder, const Tensor& self, const Tensor& target,
                                 int64_t reduction_code, const Tensor& out,
                                 const Tensor& is_target_out);

// cross_entropy.cpp
void plan_cross_entropy(PlanBuilder builder, const Tensor& x, const Tensor& target,
                        const MaybeTensor& weight, std::string_view reduction_name,
                        int64_t ignore_index, double smoothing, double z_loss_scale,
                        const Tensor& loss, const Tensor& log_probs);
void plan_cross_entropy_backward(PlanBuilder builder, const Tensor& grad_loss,
                                 const Tensor& log_probs, const Tensor& target,
                                 const MaybeTensor& weight, std::string_view reduction_name,
                                 int64_t ignore_index, double smoothing, double z_loss_scale,
                                 const Tensor& grad_x);

// ctc.cpp
void plan_ctc_loss(PlanBuilder builder, const Tensor& log_probs, const Tensor& targets,
                   const Dims& input_lengths, const Dims& target_lengths, int64_t blank,
                   bool zero_infinity, const Tensor& loss_out, const Tensor& alpha_out);
void plan_ctc_loss_backward(PlanBuilder builder, const Tensor& grad_output, const Tensor& log_probs,
                            const Tensor& targets, const Dims& input_lengths,
                            const Dims& target_lengths, const Tensor& losses, const Tensor& alphas,
                            int64_t blank, bool zero_infinity, const Tensor& out);

// pointwise.cpp
void plan_pointwise_loss(PlanBuilder builder, Formula formula, const Tensor& self,
                         const Tensor& target, int64_t reduction, const Tensor& out);
void plan_pointwise_loss_backward(PlanBuilder builder, Formula formula, const Tensor& grad_output,
                                  const Tensor& self, const Tensor& target, int64_t reduction,
                                  const Tensor& out);
void plan_l1_loss(PlanBuilder builder, const Tensor& self, const Tensor& target, int64_t reduction,
                  const Tensor& out);
void plan_smooth_l1_loss(PlanBuilder builder, const Tensor& self, const Tensor& target,
                         int64_t reduction, float beta, const Tensor& out);
void plan_smooth_l1_loss_backward(PlanBuilder builder, const Tensor& grad_output,
                                  const Tensor& self, const Tensor& target, int64_t reduction,
                                  float beta, const Tensor& out);
void plan_binary_cross_entropy(PlanBuilder builder, const Tensor& self, const Tensor& target,
                               const MaybeTensor& weight, int64_t reduction, const Tensor& out);
void plan_binary_cross_entropy_backward(PlanBuilder builder, const Tensor& grad_output,
                                        const Tensor& self, const Tensor& target,
                                        const MaybeTensor& weight, int64_t reduction,
                                        const Tensor& out);
void plan_binary_cross_entropy_with_logits(PlanBuilder builder, const Tensor& self,
                                           const Tensor& target, const MaybeTensor& weight,
                                           const MaybeTensor& positive_weight, int64_t reduction,
                                           const Tensor& out);
void plan_binary_cross_entropy_with_logits_backward(PlanBuilder builder, const Tensor& grad_output,
                                                    const Tensor& self, const Tensor& target,
                                                    const MaybeTensor& weight,
                                                    const MaybeTensor& positive_weight,
                                                    int64_t reduction, const Tensor& out);
void plan_kl_div(PlanBuilder builder, const Tensor& self, const Tensor& target, int64_t reduction,
                 bool log_target, const Tensor& out);
void plan_kl_div_backward(PlanBuilder builder, Formula formula, const Tensor& grad_output,
                          const Tensor& self, const Tensor& target, int64_t reduction,
                          bool log_target, const Tensor& out);

// vocab_parallel.cpp
void plan_linear_max_sum(PlanBuilder builder, const Tensor& input, const Tensor& weight,
                         const Tensor& target, int64_t first_word, int64_t last_word,
                         const Tensor& row_max, const Tensor& row_sum, const Tensor& predicted,
                         const Tensor& mask, const Tensor& local_target, const MaybeTensor& logits);
void plan_loss_from_max_sum(PlanBuilder builder, const Tensor& row_max, const Tensor& row_sum,
                            const Tensor& predicted, double smoothing, const MaybeTensor& logits,
                            const Tensor& loss, const MaybeTensor& softmax);
void plan_linear_cross_entropy_backward(PlanBuilder builder, const Tensor& gradient,
                                        const Tensor& input, const Tensor& weight,
                                        const Tensor& mask, const Tensor& local_target,
                                        double smoothing, const MaybeTensor& row_max,
                                        const MaybeTensor& row_sum, const MaybeTensor& softmax,
                                        const Tensor& grad_input, const Tensor& grad_weight);

}  // namespace foothill::ops
