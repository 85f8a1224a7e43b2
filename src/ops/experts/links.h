// Moves rows between the tokens' order and the experts'. A pair is a token with one of its K
// experts, and pair t * K + k is token t's k-th. Indices are i64, and a negative one names no row.
#pragma once

#include <optional>

#include "ops/common/checks.h"

namespace foothill::ops::experts {

// 0, ..., count - 1, each divided by `divisor`. With K, that is the token of each pair.
View quotients(PlanBuilder builder, int64_t count, int64_t divisor);

// The slices of `source` that `index` names.
View gathered(PlanBuilder builder, const View& source, const View& index);

// Along the last dimension.
struct Sorted {
  View positions;
  View values;
};
Sorted sorted(PlanBuilder builder, const View& keys);
Sorted top_k(PlanBuilder builder, const View& keys, int64_t k);

// result[permutation[i]] = values[i].
View scattered(PlanBuilder builder, const View& permutation, const View& values);
View inverse(PlanBuilder builder, const View& permutation);

// The sizes of consecutive groups that stop at `ends`.
View group_sizes(PlanBuilder builder, const View& ends);

// `index`, with -1 in the place of each that is `rows` or more.
View dropped_from(PlanBuilder builder, const View& index, int64_t rows);
// Faults on an index that is `limit` or more. Negative ones pass.
void add_upper_check(PlanBuilder builder, const View& index, int64_t limit);

// out[row_of_pair[t, k]] = tokens[t]. Other rows get zeros. Rows beyond out's are dropped.
void add_spread(PlanBuilder builder, const View& out, const View& tokens, const View& row_of_pair);

// Vectors of one length. A link with a negative end is dropped.
struct Links {
  View from;
  View to;
  std::optional<View> factors = {};

  Links reversed() const { return {to, from, factors}; }
};

// out[to] = the sum of factor * source[from] over the links, in their order and in f32.
void add_linked_sums(PlanBuilder builder, const View& out, const View& source, const Links& links);

// For each link, the dot product of a[from] and b[to], in f32.
View linked_dots(PlanBuilder builder, const View& a, const View& b, const Links& links);

}  // namespace foothill::ops::experts
