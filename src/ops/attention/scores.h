// Which keys each query sees: the sequences of a batch, the band, and masks.
#pragma once

#include <vector>

#include "ops/common/checks.h"

namespace foothill::ops {

using MaybeDims = std::optional<Dims>;
using Ranges = std::vector<Range>;

// The values of sparseMode.
enum SparseMode : uint8_t {
  kGivenMask,
  kWholeGivenMask,
  kCausal,
  kCausalFromTheEnd,
  kBand,
  kGivenPrefixMask,
  kPrefix,
};

// Clients pass an empty list for an absent one.
inline bool is_given(const MaybeDims& list) { return list && !list->empty(); }

// The sequences of a packed batch of `rows` rows, from their running totals. Zeros at the end of
// the list stand for empty sequences.
Ranges packed_ranges(const MaybeDims& ends, int64_t rows, const char* name);

// The first rows of each member of a padded batch. One length serves them all, and none means all
// rows.
Ranges padded_ranges(const MaybeDims& lengths, int64_t batch, int64_t rows, const char* name);

// The two lists have one length.
AttentionForm::Sequences paired(const Ranges& queries, const Ranges& keys);

// [sequences, heads, most queries, most keys]
Dims scores_shape(const AttentionForm::Sequences& sequences, int64_t heads);

// Nothing if it would hide none of the scores [B, N, S, T].
std::optional<AttentionForm::Band> band_of(int64_t sparse_mode, int64_t earlier_keys,
                                           int64_t later_keys, const Dims& scores);

// A mask or a bias in the scores' shape. It broadcasts, and may have spare rows and columns.
View score_terms(Tensor terms, const Dims& scores);

}  // namespace foothill::ops
