// Attention for training: the versions of FlashAttentionScore, for padded and for packed batches.
#pragma once

#include <string_view>

#include "ops/attention/scores.h"
#include "ops/random/planners.h"

namespace foothill::ops {

// The arguments that the forward and the backward pass share. Each version leaves out those that it
// lacks.
struct FlashCall {
  enum class Batch : uint8_t { kPadded, kPacked, kEither };

  Batch batch;
  const Tensor& query;
  const Tensor& key;
  const Tensor& value;
  const MaybeTensor& bias;
  const MaybeTensor& drop_mask;
  const MaybeTensor& mask;
  const MaybeDims& prefix;
  double scale;
  double keep_probability;
  int64_t earlier_keys;
  int64_t later_keys;
  int64_t heads;
  std::string_view layout;
  int64_t inner_precise;
  int64_t sparse_mode;
  MaybeDims query_ends = {};
  MaybeDims key_ends = {};
  int64_t bias_type = 1;
  MaybeDims query_start = {};
  MaybeDims key_start = {};
  MaybeTensor query_rope = {};
  MaybeTensor key_rope = {};
  MaybeTensor sinks = {};
  std::string_view statistics_layout = {};
  std::optional<Seed> seed = {};  // For dropout without a mask.
};

// What the backward pass is given of the forward one.
struct FlashResults {
  const Tensor& row_max;
  const Tensor& row_sum;
  const Tensor& output;
};

struct FlashGradients {
  const Tensor& query;
  const Tensor& key;
  const Tensor& value;
  MaybeTensor bias = {};
  MaybeTensor query_rope = {};
  MaybeTensor key_rope = {};
  MaybeTensor sinks = {};
};

void plan_flash_attention(PlanBuilder builder, const FlashCall& call,
                          const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out,
                          const Tensor& out);
void plan_flash_attention_backward(PlanBuilder builder, const FlashCall& call,
                                   const Tensor& grad_output, const FlashResults& results,
                                   const FlashGradients& gradients);

}  // namespace foothill::ops
