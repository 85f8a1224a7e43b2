// The inputs of a call of attention for training, checked and in one order.
#pragma once

#include "ops/attention/flash_attention.h"
#include "ops/attention/heads.h"

namespace foothill::ops {

struct FlashBatch {
  // Adds the steps that make a position bias or a dropout mask.
  FlashBatch(PlanBuilder builder, const FlashCall& call);

  HeadLayout order;
  AttentionForm form;
  View queries;  // [B, N, S, D]; B is 1 if the batch is packed.
  View keys;     // [B, H, T, D]
  View values;   // [B, H, T, E]
  Dims scores;   // [sequences, N, most queries, most keys]
  std::optional<View> query_rope;
  std::optional<View> key_rope;
  std::optional<View> bias;
  std::optional<View> mask;
  std::optional<View> drop_mask;

 private:
  void read_heads(const FlashCall& call);
  void read_sequences(const FlashCall& call);
  void read_mask(const FlashCall& call);
  void read_drop_mask(PlanBuilder builder, const FlashCall& call);

  // position_bias.cpp
  void read_bias(PlanBuilder builder, const FlashCall& call);
  void require_square_scores(const Tensor& given) const;
};

}  // namespace foothill::ops
