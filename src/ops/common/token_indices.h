// Indices that serving gives in device memory: places in caches, and the lengths of sequences.
#pragma once

#include "math/formula_list.h"
#include "ops/common/checks.h"

namespace foothill::ops {

enum class NegativeIndex : uint8_t { kFaults, kIsPadding };

// Faults on a bad index while it still has the caller's shape and value. With several limits, the
// last dimension of `index` has one entry for each. It is a scatter of slices without elements, so
// its cost does not depend on the limits.
inline void add_range_check(PlanBuilder builder, const View& index, const Dims& limits,
                            NegativeIndex negative) {
  const bool is_single = limits.size() == 1;
  const View tuples = is_single ? unsqueezed(index, index.rank()) : index;
  Dims target_shape = limits;
  target_shape.push_back(0);
  Dims update_shape = tuples.shape();
  update_shape.back() = 0;
  const View target = builder.empty(DType::kU8, target_shape);
  builder.add(ScatterSlices{is_single, negative == NegativeIndex::kIsPadding}, target, target,
              tuples, builder.empty(DType::kU8, update_shape));
}

// Where each of T tokens belongs, when sequences follow each other. All are i64 [T].
struct TokenPlaces {
  View is_used;   // 0 for the tokens after the last sequence.
  View sequence;  // Always a valid one.
  View position;  // Within the sequence.

  // `lengths` has at least one member. A negative one counts as 0.
  static TokenPlaces of(PlanBuilder builder, const View& lengths, int64_t tokens) {
    builder = builder.in(DType::kI64);
    const View last = constant(lengths.count() - 1);
    const View bounded =
        builder.map(Formula::kClampBetween, {lengths, constant(int64_t{0}), constant(tokens)});
    const View ends = builder.cumsum(bounded);
    const View token = builder.arange({tokens});
    const View ended = builder.add_temporary(Search{DType::kI64, /*counts_equals=*/true},
                                             DType::kI64, {tokens}, ends, token);
    TokenPlaces places{builder.map(Formula::kLe, {ended, last}),
                       builder.map(Formula::kMinimum, {ended, last}),
                       {}};
    const View starts = builder.map(Formula::kSub, {ends, bounded});
    places.position = builder.map(Formula::kSub, {token, places.per_token(builder, starts)});
    return places;
  }

  // For each token, its sequence's member of a vector.
  View per_token(PlanBuilder builder, const View& per_sequence) const {
    return builder.add_temporary(GatherSlices{0}, per_sequence.dtype, sequence.shape(),
                                 per_sequence, sequence);
  }
};

}  // namespace foothill::ops
