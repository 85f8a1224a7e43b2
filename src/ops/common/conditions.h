// What the conditions of chips' limits are written with, in the declarations.
#pragma once

#include <algorithm>
#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

inline int64_t count_above_one(const Dims& values) {
  return std::ranges::count_if(values, [](int64_t value) { return value > 1; });
}

// How far the input moves for each output element. A scale of 0 means none.
inline double resize_step(int64_t input_size, int64_t output_size, double scale) {
  return scale > 0 ? 1 / scale : static_cast<double>(input_size) / static_cast<double>(output_size);
}

// `layout` is an attention operator's, such as "BSH". Its first letters are the inputs'.
inline int64_t size_along(char letter, const View& tensor, std::string_view layout) {
  return tensor.shape()[layout.find(letter)];
}

inline int64_t head_size(const View& tensor, int64_t heads, std::string_view layout) {
  return tensor.shape().back() / (layout.ends_with('H') ? heads : 1);
}

// Whether an attention mask is [B, N, S, T], [B, 1, S, T], [1, 1, S, T] or [S, T].
inline bool is_whole_mask(const View& mask, const View& query, const View& key, int64_t heads,
                          std::string_view layout) {
  const int64_t batch = size_along('B', query, layout);
  const int64_t queries = size_along('S', query, layout);
  const int64_t keys = size_along('S', key, layout);
  const Dims& shape = mask.shape();
  return shape == Dims{batch, heads, queries, keys} || shape == Dims{batch, 1, queries, keys} ||
         shape == Dims{1, 1, queries, keys} || shape == Dims{queries, keys};
}

}  // namespace foothill::ops
