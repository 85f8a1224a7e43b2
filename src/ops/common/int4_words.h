// Signed 4-bit numbers that travel in int32 or int8 elements, the first of them in the lowest bits.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

inline constexpr int64_t kInt4PerWord = 8;

// Along the last dimension. `numbers` are whole, in [-8, 7], and fill all the words.
void add_int4_packing(PlanBuilder builder, const View& words, const View& numbers);

// The numbers of int32 words that are packed along `dim`, as int8.
View unpacked_int4(PlanBuilder builder, const View& words, size_t dim);

// Matrices [..., K, N] of int4, in int32 words.
struct Int4Matrices {
  // The shape tells whether the words are packed along K or along N.
  Int4Matrices(const Tensor& given, int64_t depth, int64_t columns);

  // With the shape that the numbers have, for checks and messages.
  Tensor described() const;
  // One matrix as QuantizedMatmul takes it. Words that are not adjacent along `dim` are copied.
  View bytes(PlanBuilder builder) const;
  QuantizedMatmul::Packing packing() const;

  Tensor words;
  size_t dim;
};

}  // namespace foothill::ops
