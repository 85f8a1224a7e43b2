// Attention. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <string_view>

#include "ops/attention/flash_attention.h"
#include "ops/attention/inference.h"
#include "ops/attention/limits.h"
#include "ops/attention/selection.h"
#include "ops/common/checks.h"

namespace foothill::ops {

// compression.cpp
struct Compression {
  const MaybeDims& ends;
  std::string_view layout;
  int64_t block_size;
  int64_t stride;
};
void plan_compression(PlanBuilder builder, const Compression& options, const Tensor& input,
                      const Tensor& weight, const Tensor& out);
void plan_compression_backward(PlanBuilder builder, const Compression& options,
                               const Tensor& gradient, const Tensor& input, const Tensor& weight,
                               const Tensor& grad_input, const Tensor& grad_weight);

// floyd.cpp
struct FloydCall {
  const Tensor& query;
  const Tensor& key_ij;
  const Tensor& value_ij;
  const Tensor& key_jk;
  const Tensor& value_jk;
  const MaybeTensor& mask;
  double scale;
};
struct FloydGradients {
  const Tensor& query;
  const Tensor& key_ij;
  const Tensor& value_ij;
  const Tensor& key_jk;
  const Tensor& value_jk;
};
void plan_floyd_attention(PlanBuilder builder, const FloydCall& call, const Tensor& row_max_out,
                          const Tensor& row_sum_out, const Tensor& out);
void plan_floyd_attention_backward(PlanBuilder builder, const FloydCall& call,
                                   const Tensor& grad_output, const FlashResults& results,
                                   const FloydGradients& gradients);

// softmax.cpp
void plan_scaled_masked_softmax(PlanBuilder builder, const Tensor& x, const Tensor& mask,
                                double scale, const Tensor& out);
void plan_scaled_masked_softmax_backward(PlanBuilder builder, const Tensor& gradient,
                                         const Tensor& y, const Tensor& mask, double scale,
                                         const Tensor& out);
void plan_softmax_with_position_bias(PlanBuilder builder, const Tensor& x, const MaybeTensor& mask,
                                     const Tensor& bias, double scale, const Tensor& out);
void plan_attention_update(PlanBuilder builder, const Tensors& lses, const Tensors& parts,
                           int64_t update_type, const Tensor& out, const MaybeTensor& lse_out);

// sparse_attention.cpp
struct SparseAttentionCall {
  const Tensor& value;
  const Tensor& indices;
  const MaybeTensor& query_rope;
  const MaybeTensor& key_rope;
  double scale;
  int64_t block_size;
  int64_t attention_mode;
  bool returns_statistics;
};
void plan_lightning_indexer(PlanBuilder builder, const SelectionCall& call, const Tensor& weights,
                            int64_t wanted, bool returns_values, const Tensor& indices_out,
                            const MaybeTensor& values_out);
void plan_sparse_attention(PlanBuilder builder, const SelectionCall& call,
                           const SparseAttentionCall& sparse, const Tensor& out,
                           const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out);

// split_qkv.cpp
void plan_split_qkv(PlanBuilder builder, const Tensor& qkv, const Tensor& bias, int64_t heads,
                    const Tensor& query, const Tensor& key, const Tensor& value);

}  // namespace foothill::ops
