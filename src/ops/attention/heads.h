// The layouts and the checks that attention operators share.
#pragma once

#include <algorithm>
#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// This limit bounds the scratch memory of each of the kernel's threads.
inline constexpr int64_t kLargestHeadSize = 16384;

// The order of a tensor's dimensions: batch, heads (N), sequence, and a head's features (D). H is
// N and D as one.
enum class HeadLayout : uint8_t { kBSH, kSBH, kBSND, kBNSD };

inline std::optional<HeadLayout> find_layout(std::string_view name) {
  constexpr std::array<std::string_view, 4> kNames{"BSH", "SBH", "BSND", "BNSD"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<HeadLayout>(found - kNames.begin());
}

inline View as_bnsd(const View& view, HeadLayout order, int64_t heads) {
  if (order == HeadLayout::kBNSD) return view;
  if (order == HeadLayout::kBSND) return transposed(view, 1, 2);
  const View split_heads = split(view, 2, heads, view.shape()[2] / heads);
  return order == HeadLayout::kBSH ? transposed(split_heads, 1, 2)
                                   : with_dim_moved(split_heads, 0, 2);
}

inline Dims shape_in(HeadLayout order, int64_t batch, int64_t heads, int64_t length, int64_t size) {
  if (order == HeadLayout::kBSH) return {batch, length, heads * size};
  if (order == HeadLayout::kSBH) return {length, batch, heads * size};
  if (order == HeadLayout::kBSND) return {batch, length, heads, size};
  return {batch, heads, length, size};
}

inline View input_heads(const Tensor& tensor, HeadLayout order, int64_t heads,
                        const char* heads_name) {
  const bool joins = order == HeadLayout::kBSH || order == HeadLayout::kSBH;
  require_rank(tensor, joins ? 3 : 4);
  const int64_t size = tensor.shape()[order == HeadLayout::kBNSD ? 1 : 2];
  if (joins ? size % heads != 0 : size != heads) {
    refuse("{} has shape {} and {} is {}; in this inputLayout, its size {} must be {}", tensor.name,
           to_string(tensor.shape()), heads_name, heads, size,
           joins ? "a multiple of that" : "that number");
  }
  View view = as_bnsd(tensor, order, heads);
  if (view.shape()[3] > kLargestHeadSize) {
    refuse("{} has heads of size {}; at most {} is accepted", tensor.name, view.shape()[3],
           kLargestHeadSize);
  }
  return view;
}

inline void require_head_count(int64_t heads, const char* name) {
  if (heads < 1 || heads > INT32_MAX)
    refuse("{} is {}; it must be in [1, {}]", name, heads, INT32_MAX);
}

inline void require_inner_precise(int64_t mode) {
  if (mode < 0 || mode > 3) refuse("innerPrecise is {}; it must be 0, 1, 2 or 3", mode);
}

}  // namespace foothill::ops
