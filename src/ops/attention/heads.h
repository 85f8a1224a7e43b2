// The layouts and the checks that attention operators share.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "ops/common/checks.h"
#include "ops/common/features.h"

namespace foothill::ops {

// This limit bounds the scratch memory of each of the kernel's threads.
inline constexpr int64_t kLargestHeadSize = 16384;

// In training, callers hold this many copies of each statistic of the softmax.
inline constexpr int64_t kStatisticCopies = 8;

// The order of a tensor's dimensions: batch, heads (N), sequence, and a head's features (D). H is
// N and D as one. T is the sequences of a packed batch, one after another.
enum class HeadLayout : uint8_t { kBSH, kSBH, kBSND, kBNSD, kNBSD, kTND, kNTD, kNSD };

inline constexpr std::array<std::string_view, 8> kLayoutNames{"BSH",  "SBH", "BSND", "BNSD",
                                                              "NBSD", "TND", "NTD",  "NSD"};

inline std::optional<HeadLayout> find_layout(std::string_view name) {
  const auto* found = std::ranges::find(kLayoutNames, name);
  if (found == kLayoutNames.end()) return std::nullopt;
  return static_cast<HeadLayout>(found - kLayoutNames.begin());
}

inline std::string_view letters_of(HeadLayout order) {
  return kLayoutNames[static_cast<size_t>(order)];
}
inline bool is_packed(HeadLayout order) {
  return order == HeadLayout::kTND || order == HeadLayout::kNTD;
}
inline bool joins_heads(HeadLayout order) { return letters_of(order).ends_with('H'); }
inline size_t heads_dim(HeadLayout order) { return letters_of(order).find_first_of("NH"); }

// A layout without a batch gives a batch of one.
inline View as_bnsd(const View& view, HeadLayout order, int64_t heads) {
  using enum HeadLayout;
  switch (order) {
    case kBSH: return transposed(split(view, 2, heads, view.shape()[2] / heads), 1, 2);
    case kSBH: return with_dim_moved(split(view, 2, heads, view.shape()[2] / heads), 0, 2);
    case kBSND: return transposed(view, 1, 2);
    case kBNSD: return view;
    case kNBSD: return transposed(view, 0, 1);
    case kTND: return unsqueezed(transposed(view, 0, 1), 0);
    default: return unsqueezed(view, 0);
  }
}

inline Dims shape_in(HeadLayout order, const Dims& bnsd) {
  Dims shape;
  for (const char letter : letters_of(order)) {
    const size_t dim = std::string_view("BNSD").find(letter == 'T' ? 'S' : letter);
    shape.push_back(letter == 'H' ? bnsd[1] * bnsd[3] : bnsd[dim]);
  }
  return shape;
}

inline View input_heads(const Tensor& tensor, HeadLayout order, int64_t heads,
                        const char* heads_name) {
  const bool joins = joins_heads(order);
  require_rank(tensor, letters_of(order).size());
  const int64_t size = tensor.shape()[heads_dim(order)];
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

// A tensor that must have these sizes.
inline View heads_of_shape(const Tensor& tensor, HeadLayout order, const Dims& bnsd,
                           const char* origin) {
  require_shape(tensor, shape_in(order, bnsd), origin);
  return as_bnsd(tensor, order, bnsd[1]);
}

// A tensor with the batch, heads and length of `model`, and heads of any size.
inline View heads_beside(const Tensor& tensor, HeadLayout order, const View& model,
                         const char* origin) {
  const View own = input_heads(tensor, order, model.shape()[1], "its number of heads");
  return heads_of_shape(tensor, order, with_features(model.shape(), own.shape()[3]), origin);
}

// The features of one view, and then those of another.
inline View joined_features(PlanBuilder builder, const View& first, const View& second) {
  const Dims shape = with_features(first.shape(), first.shape().back() + second.shape().back());
  return builder.add_temporary(Concatenate{shape.size() - 1}, first.dtype, shape, first, second);
}

// Whether two optional arguments are given, of which neither makes sense alone.
inline bool are_both_given(const MaybeTensor& a, const MaybeTensor& b, const char* names) {
  if (a.has_value() != b.has_value()) {
    refuse("{} is given alone; {} must be both given or both null", (a ? a : b)->name, names);
  }
  return a.has_value();
}

inline void require_head_count(int64_t heads, const char* name) {
  if (heads < 1 || heads > INT32_MAX)
    refuse("{} is {}; it must be in [1, {}]", name, heads, INT32_MAX);
}

inline void require_inner_precise(int64_t mode) {
  if (mode < 0 || mode > 3) refuse("innerPrecise is {}; it must be 0, 1, 2 or 3", mode);
}

}  // namespace foothill::ops
