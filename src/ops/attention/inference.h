// Attention for inference: FusedInferAttentionScore, PromptFlashAttention and IncreFlashAttention.
#pragma once

#include <string_view>

#include "ops/attention/scores.h"

namespace foothill::ops {

struct ScaleAndOffset {
  MaybeTensor scale = {};
  MaybeTensor offset = {};
};

// How int8 keys and values become floats.
struct CacheQuantization {
  ScaleAndOffset both = {};  // The key's and the value's, stacked. The next two replace it.
  ScaleAndOffset key = {};
  ScaleAndOffset value = {};
  int64_t key_mode = 0;
  int64_t value_mode = 0;
};

// The arguments of all versions. Each leaves out those that it lacks.
struct InferenceCall {
  // A step of decoding has one query for each sequence, and reads some arguments differently.
  enum class Phase : uint8_t { kByLength, kPrompt, kDecoding };

  const Tensor& query;
  const Tensors& keys;
  const Tensors& values;
  const Tensor& out;
  const MaybeTensor& bias;
  const MaybeTensor& mask;
  int64_t heads;
  int64_t key_heads;
  double scale;
  std::string_view layout;
  int64_t inner_precise;
  ScaleAndOffset out_quantization;
  MaybeDims query_lengths = {};
  MaybeDims key_lengths = {};
  int64_t sparse_mode = kGivenMask;
  int64_t earlier_keys = INT64_MAX;
  int64_t later_keys = INT64_MAX;
  MaybeTensor block_table = {};
  int64_t block_size = 0;
  CacheQuantization cache = {};
  bool returns_lse = false;
  MaybeTensor lse_out = {};
  MaybeTensor query_rope = {};
  MaybeTensor key_rope = {};
  MaybeTensor sinks = {};
  Phase phase = Phase::kByLength;
};

void plan_inference_attention(PlanBuilder builder, const InferenceCall& call);

}  // namespace foothill::ops
