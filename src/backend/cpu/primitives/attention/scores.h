// Which keys a query sees, and what is done to its scores, for attention and its gradient.
#pragma once

#include "backend/cpu/primitives/attention/sequence.h"

namespace foothill::cpu {

struct Query {
  int64_t batch;
  int64_t head;
  int64_t position;

  // Of an operand [B, N, S, columns]. The block's further rows are the next queries'.
  Block row_of(const Operand& operand) const {
    return {operand.at(batch * operand.stride(0) + head * operand.stride(1) +
                       position * operand.stride(2)),
            operand.dtype, operand.stride(2), operand.stride(3)};
  }
};

// One element of an operand of i32 or i64.
inline int64_t integer_at(const Operand& operand, int64_t offset) {
  const std::byte* at = operand.at(offset);
  return operand.dtype == DType::kI32 ? *reinterpret_cast<const int32_t*>(at)
                                      : *reinterpret_cast<const int64_t*>(at);
}

// The operands may be absent.
struct Scores {
  // The keys within the band or the prefix.
  Range keys_of(Query query) const;

  bool has_terms() const { return bias || mask; }
  bool may_hide_keys() const { return has_terms() || form.band; }
  // Whether two queries have the same bias and the same mask.
  bool share_terms(Query a, Query b) const;

  // Writes `room` numbers: the bias of some keys, and -inf for those that are masked, outside
  // `seen`, or beyond the range.
  void stage_bias(float* to, int64_t room, Query query, Range keys, Range seen) const;
  void stage_dropout(float* to, Query query, Range keys) const;

  const Kernels& kernels;
  const AttentionForm& form;
  Dims shape;  // [B, N, S, T]
  Operand bias;
  Operand mask;
  Operand dropout;
  SequencePlace place;
};

}  // namespace foothill::cpu
