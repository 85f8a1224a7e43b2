// Attention. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// The arguments that the forward and the backward pass share.
struct FlashAttentionOptions {
  const std::optional<Dims>& prefix;
  double scale;
  double keep_probability;
  int64_t earlier_keys;
  int64_t later_keys;
  int64_t heads;
  std::string_view layout;
  int64_t inner_precise;
  int64_t sparse_mode;
};

// attention.cpp
void plan_inference_attention(PlanBuilder builder, const Tensor& query, const Tensors& key_list,
                              const Tensors& value_list, const MaybeTensor& bias, int64_t heads,
                              double scale, std::string_view layout, int64_t key_heads,
                              int64_t inner_precise, const Tensor& out);

// flash_attention.cpp
void plan_flash_attention(PlanBuilder builder, const FlashAttentionOptions& options,
                          const Tensor& query, const Tensor& key, const Tensor& value,
                          const MaybeTensor& drop_mask, const MaybeTensor& mask,
                          const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out,
                          const Tensor& out);
void plan_flash_attention_backward(PlanBuilder builder, const FlashAttentionOptions& options,
                                   const Tensor& query, const Tensor& key, const Tensor& value,
                                   const Tensor& gradient, const MaybeTensor& drop_mask,
                                   const MaybeTensor& mask, const Tensor& row_max,
                                   const Tensor& row_sum, const Tensor& output,
                                   const Tensor& grad_query, const Tensor& grad_key,
                                   const Tensor& grad_value);

}  // namespace foothill::ops
