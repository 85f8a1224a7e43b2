// Rotary embeddings. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <optional>
#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// embedding.cpp
void plan_rotary_embedding(PlanBuilder builder, const Tensor& x, const Tensor& cos,
                           const Tensor& sin, int64_t mode, const Tensor& out);
void plan_rotary_embedding_by_matrix(PlanBuilder builder, const Tensor& x, const Tensor& cos,
                                     const Tensor& sin, int64_t mode, const MaybeTensor& matrix,
                                     const Tensor& out);
void plan_interleave_rope(PlanBuilder builder, const Tensor& x, const Tensor& cos,
                          const Tensor& sin, const Tensor& out);
void plan_rotate_in_place(PlanBuilder builder, const Tensor& query, const Tensor& key,
                          const Tensor& cos, const Tensor& sin, int64_t layout,
                          std::string_view mode = "half");

// gradient.cpp
void plan_rotary_embedding_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& cos,
                                    const Tensor& sin, const MaybeTensor& x, int64_t mode,
                                    const Tensor& grad_x, const MaybeTensor& grad_cos,
                                    const MaybeTensor& grad_sin);

// angle_table.cpp
void plan_rotate_by_table(PlanBuilder builder, int64_t section_mode, const Tensor& positions,
                          const Tensor& query, const Tensor& key, const Tensor& table,
                          const std::optional<Dims>& sections, int64_t head_size, bool pairs_halves,
                          const Tensor& query_out, const Tensor& key_out);

// A cache that an operator fills. One of int8 has a scale.
struct CacheArguments {
  const Tensor& cache;
  MaybeTensor scale;
  MaybeTensor offset;
  MaybeTensor out;  // Gets the values before they are quantised.
};

// latent_cache.cpp
void plan_latent_cache(PlanBuilder builder, const CacheArguments& keys,
                       const CacheArguments& latents, const MaybeTensor& value, const Tensor& kv,
                       const Tensor& gamma, const Tensor& cos, const Tensor& sin,
                       const Tensor& index, double epsilon,
                       const std::optional<std::string_view>& cache_mode, bool writes_outputs);

// qkv_cache.cpp
struct Dequantization {
  const MaybeTensor& weight_scale;
  const MaybeTensor& token_scale;
  const MaybeTensor& bias;
};
void plan_dequant_qkv_cache(PlanBuilder builder, const CacheArguments& keys,
                            const CacheArguments& values, const Dequantization& dequantization,
                            const Tensor& x, const Tensor& cos, const Tensor& sin,
                            const Tensor& indices, const Dims& widths,
                            const std::optional<std::string_view>& quant_mode,
                            const std::optional<std::string_view>& layout, bool writes_outputs,
                            const std::optional<std::string_view>& cache_mode,
                            const Tensor& query_out);
void plan_norm_qkv_cache(PlanBuilder builder, const CacheArguments& keys,
                         const CacheArguments& values, const Tensor& qkv, const Tensor& query_gamma,
                         const Tensor& key_gamma, const Tensor& cos, const Tensor& sin,
                         const Tensor& index, const Tensor& query_out, const Dims& sizes,
                         const Dims& heads, double epsilon,
                         const std::optional<std::string_view>& cache_mode,
                         const MaybeTensor& query_copy);

}  // namespace foothill::ops
