#include "ops/attention/scores.h"

#include <algorithm>

namespace foothill::ops {

Ranges packed_ranges(const MaybeDims& ends, int64_t rows, const char* name) {
  if (!is_given(ends)) refuse("{} is null or empty; a packed batch needs its running totals", name);
  size_t used = ends->size();
  while (used > 0 && (*ends)[used - 1] == 0) --used;
  Ranges ranges;
  int64_t begin = 0;
  for (size_t i = 0; i < ends->size(); ++i) {
    const int64_t end = i < used ? (*ends)[i] : begin;
    if (end < begin || end > rows) {
      refuse("{} has {} at [{}]; as a running total of the {} rows, it must be in [{}, {}]", name,
             end, i, rows, begin, rows);
    }
    ranges.push_back({begin, end});
    begin = end;
  }
  return ranges;
}

Ranges padded_ranges(const MaybeDims& lengths, int64_t batch, int64_t rows, const char* name) {
  Ranges ranges(batch, Range{0, rows});
  if (!is_given(lengths)) return ranges;
  const int64_t count = std::ssize(*lengths);
  if (count != 1 && count < batch) {
    refuse("{} has {} lengths; it must have one, or one for each of the {} sequences", name, count,
           batch);
  }
  for (int64_t i = 0; i < batch; ++i) {
    const int64_t length = (*lengths)[count == 1 ? 0 : i];
    if (length < 0 || length > rows) {
      refuse("{} has {} for sequence {}; it must be in [0, {}]", name, length, i, rows);
    }
    ranges[i].end = length;
  }
  return ranges;
}

AttentionForm::Sequences paired(const Ranges& queries, const Ranges& keys) {
  AttentionForm::Sequences sequences;
  sequences.reserve(queries.size());
  for (size_t i = 0; i < queries.size(); ++i) sequences.push_back({queries[i], keys[i]});
  return sequences;
}

Dims scores_shape(const AttentionForm::Sequences& sequences, int64_t heads) {
  Dims shape{std::ssize(sequences), heads, 0, 0};
  for (const AttentionForm::Sequence& each : sequences) {
    shape[2] = std::max(shape[2], each.queries.size());
    shape[3] = std::max(shape[3], each.keys.size());
  }
  return shape;
}

std::optional<AttentionForm::Band> band_of(int64_t sparse_mode, int64_t earlier_keys,
                                           int64_t later_keys, const Dims& scores) {
  if (sparse_mode == kWholeGivenMask) return std::nullopt;
  const int64_t span = scores[2] + scores[3];
  const bool has_window = sparse_mode == kGivenMask || sparse_mode == kBand;
  const int64_t earlier = has_window ? std::clamp(earlier_keys, -span, span) : span;
  const int64_t later = has_window ? std::clamp(later_keys, -span, span) : 0;
  if (earlier == span && later == span) return std::nullopt;
  return AttentionForm::Band{{-earlier, later + 1}, sparse_mode > kCausal};
}

View score_terms(Tensor terms, const Dims& scores) {
  if (exceeds_span(scores)) {
    refuse("{} would broadcast to shape {}; that must hold at most 2^56 elements", terms.name,
           to_string(scores));
  }
  for (size_t back = 1; back <= std::min<size_t>(terms.rank(), 2); ++back) {
    const size_t dim = terms.rank() - back;
    const int64_t needed = scores[scores.size() - back];
    if (terms.shape()[dim] > needed) terms = with_view(terms, sliced(terms, dim, 0, needed));
  }
  return broadcast_input(terms, scores, "the scores' shape");
}

}  // namespace foothill::ops
