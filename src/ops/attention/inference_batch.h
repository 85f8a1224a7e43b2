// The tensors of a call of inference attention, checked and in one order.
#pragma once

#include "ops/attention/heads.h"
#include "ops/attention/inference.h"

namespace foothill::ops {

struct InferenceBatch {
  // [B, H, T, features], or with a block table [blocks, H, page size, features].
  struct Cache {
    View keys;
    View values;
  };

  explicit InferenceBatch(const InferenceCall& call);

  HeadLayout input_order;
  HeadLayout output_order;
  View queries;  // [B, N, S, D]; B is 1 if the batch is packed.
  bool is_decoding;
  std::vector<Cache> caches;  // One for the whole batch, or one for each member.
  std::optional<View> query_rope;
  std::optional<View> key_rope;
  // Null if each member has all of its rows.
  std::shared_ptr<const AttentionForm::Sequences> sequences;
  Dims scores;  // [sequences, N, most queries, most keys]

 private:
  HeadLayout cache_order(const InferenceCall& call, const Tensor& cache) const;
  void read_caches(const InferenceCall& call);
  void read_rope(const InferenceCall& call);
  Ranges key_ranges(const InferenceCall& call, int64_t count) const;
};

}  // namespace foothill::ops
