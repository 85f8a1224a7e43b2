// Mixtures of experts. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <string_view>

#include "ops/experts/layer.h"

namespace foothill::ops {

// What decides the number of routed rows.
struct RoutingSizes {
  int64_t active;
  int64_t capacity;
  int64_t experts;
  int64_t pad_mode;
};

// ffn.cpp
void plan_ffn(PlanBuilder builder, const experts::LayerArguments& first,
              const experts::LayerArguments& second, const Tensor& x,
              const std::optional<Dims>& expert_tokens, const MaybeTensor& scale,
              const MaybeTensor& offset, std::string_view activation_name, int64_t inner_precise,
              bool are_tokens_cumulative, const Tensor& out);

// gating.cpp
void plan_moe_gating_top_k(PlanBuilder builder, const Tensor& x, const MaybeTensor& bias,
                           const MaybeTensor& token_ids, const MaybeTensor& table, int64_t k,
                           int64_t kept_groups, int64_t group_count, int64_t select_mode,
                           int64_t norm_type, bool wants_scores, double factor, double eps,
                           const Tensor& weights_out, const Tensor& experts_out,
                           const MaybeTensor& scores_out);
void plan_moe_gating_top_k_backward(PlanBuilder builder, const Tensor& scores, const Tensor& grad,
                                    const Tensor& chosen, int64_t norm_type, double factor,
                                    double eps, const Tensor& out);
void plan_moe_gating_top_k_softmax_v2(PlanBuilder builder, const Tensor& x,
                                      const MaybeTensor& finished, int64_t k, int64_t renorm,
                                      bool wants_scores, const Tensor& weights_out,
                                      const Tensor& experts_out, const MaybeTensor& scores_out);
void plan_moe_gating_top_k_softmax(PlanBuilder builder, const Tensor& x,
                                   const MaybeTensor& finished, int64_t k,
                                   const Tensor& weights_out, const Tensor& experts_out,
                                   const Tensor& rows_out);

// grouped_matmul.cpp
void plan_grouped_matmul(PlanBuilder builder, const Tensors& x,
                         const experts::LayerArguments& arguments, const std::optional<Dims>& list,
                         int64_t split_item, const Tensors& out);
void plan_grouped_matmul_v4(PlanBuilder builder, const Tensors& x,
                            const experts::LayerArguments& arguments,
                            const MaybeTensors& row_scales, const MaybeTensor& list,
                            int64_t split_item, int64_t group_type, int64_t list_type,
                            int64_t activation_type, const Tensors& out);
void plan_grouped_matmul_add(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                             const Tensor& list, const Tensor& y, bool transposes_x,
                             int64_t group_type, int64_t list_type);

// init_routing.cpp
void plan_moe_init_routing(PlanBuilder builder, const Tensor& x, const Tensor& row_index,
                           const Tensor& expert_index, int64_t active, const Tensor& out,
                           const Tensor& rows_out, const Tensor& experts_out);
void plan_moe_init_routing_v2(PlanBuilder builder, const RoutingSizes& sizes, const Tensor& x,
                              const Tensor& expert_index, int64_t count_mode, bool wants_demand,
                              const Tensor& out, const Tensor& rows_out,
                              const MaybeTensor& counts_out, const MaybeTensor& demand_out);
void plan_moe_init_routing_quant_v2(PlanBuilder builder, const RoutingSizes& sizes, const Tensor& x,
                                    const Tensor& expert_index, const MaybeTensor& scale,
                                    const MaybeTensor& offset, int64_t count_mode,
                                    bool wants_demand, int64_t quant_mode, const Tensor& out,
                                    const Tensor& rows_out, const MaybeTensor& counts_out,
                                    const MaybeTensor& demand_out, const MaybeTensor& scales_out);
void plan_moe_init_routing_v3(PlanBuilder builder, const RoutingSizes& sizes, const Tensor& x,
                              const Tensor& expert_index, const MaybeTensor& scale,
                              const MaybeTensor& offset, int64_t count_type, bool wants_counts,
                              int64_t quant_mode, const std::optional<Dims>& active_range,
                              int64_t row_index_type, const Tensor& out, const Tensor& rows_out,
                              const MaybeTensor& given_counts, const MaybeTensor& given_scales);

// permute.cpp
void plan_moe_token_permute(PlanBuilder builder, const Tensor& tokens, const Tensor& indices,
                            int64_t kept, const Tensor& out, const Tensor& rows_out);
void plan_moe_token_permute_grad(PlanBuilder builder, const Tensor& grad, const Tensor& indices,
                                 int64_t k, const Tensor& out);
void plan_moe_token_unpermute(PlanBuilder builder, const Tensor& rows, const Tensor& indices,
                              const MaybeTensor& probs, const Tensor& out);
void plan_moe_token_unpermute_grad(PlanBuilder builder, const MaybeTensor& rows, const Tensor& grad,
                                   const Tensor& indices, const MaybeTensor& probs,
                                   const Tensor& rows_grad_out, const MaybeTensor& probs_grad_out);
void plan_moe_finalize_routing(PlanBuilder builder, const Tensor& expanded, const Tensor& row_index,
                               const MaybeTensor& skip1, const MaybeTensor& skip2,
                               const MaybeTensor& bias, const MaybeTensor& scales,
                               const MaybeTensor& expert_index, int64_t mode, int64_t k,
                               const Tensor& out);

// placement.cpp
void plan_moe_compute_expert_tokens(PlanBuilder builder, const Tensor& sorted_experts,
                                    int64_t experts, const Tensor& out);
void plan_moe_re_routing(PlanBuilder builder, const Tensor& tokens, const Tensor& counts,
                         const MaybeTensor& scales, int64_t count_type, int64_t index_type,
                         const Tensor& out, const MaybeTensor& given_scales,
                         const Tensor& index_out, const Tensor& counts_out);
void plan_moe_update_expert(PlanBuilder builder, const Tensor& experts, const Tensor& table,
                            const MaybeTensor& scales, const MaybeTensor& threshold,
                            const MaybeTensor& active, int64_t rank, int64_t world_size,
                            int64_t mode, const Tensor& out, const Tensor& mask_out);

// quantized_products.cpp
void plan_grouped_matmul_swiglu_quant(PlanBuilder builder, const Tensor& x, const Tensors& weight,
                                      const Tensors& weight_scale, const Tensor& x_scale,
                                      const Tensor& list, int64_t list_type, const Tensor& out,
                                      const Tensor& scale_out);
void plan_grouped_matmul_finalize_routing(PlanBuilder builder, const Tensor& x,
                                          const Tensor& weight, const Tensor& scale,
                                          const MaybeTensor& row_scale, const Tensor& list,
                                          const MaybeTensor& shared, const MaybeTensor& logit,
                                          const Tensor& row_index, float shared_weight,
                                          int64_t shared_offset, int64_t list_type,
                                          const Tensor& out);
void plan_quant_grouped_matmul_dequant(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                                       const Tensor& weight_scale, const Tensor& list,
                                       const MaybeTensor& x_scale, const MaybeTensor& smooth_scale,
                                       std::optional<std::string_view> given_mode,
                                       bool transposes_weight, const Tensor& out);

// routing_map.cpp
void plan_moe_permute_by_map(PlanBuilder builder, const Tensor& tokens, const Tensor& map,
                             const MaybeTensor& probs, int64_t wanted, bool pads, const Tensor& out,
                             const MaybeTensor& probs_out, const Tensor& indices_out);
void plan_moe_permute_by_map_grad(PlanBuilder builder, const Tensor& grad,
                                  const MaybeTensor& probs_grad, const Tensor& indices,
                                  const MaybeTensor& map, int64_t experts, int64_t tokens,
                                  bool pads, const Tensor& out, const MaybeTensor& probs_grad_out);
void plan_moe_unpermute_by_map(PlanBuilder builder, const Tensor& rows, const Tensor& indices,
                               const MaybeTensor& map, const MaybeTensor& probs, bool pads,
                               const Dims& shape, const Tensor& out, const Tensor& rows_out,
                               const Tensor& tokens_out, const MaybeTensor& probs_out);
void plan_moe_unpermute_by_map_grad(PlanBuilder builder, const Tensor& grad,
                                    const Tensor& row_index, const Tensor& token_index,
                                    const MaybeTensor& map, const MaybeTensor& rows,
                                    const MaybeTensor& probs, bool pads, const Dims& shape,
                                    const Tensor& rows_grad_out, const MaybeTensor& probs_grad_out);

}  // namespace foothill::ops
