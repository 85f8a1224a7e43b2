// What the conditions of attention's limits are written with, for layouts of every kind.
#pragma once

#include <string_view>

#include "ops/common/conditions.h"

namespace foothill::ops {

// "BSH" of "BSH_NBSD".
inline std::string_view input_part(std::string_view layout) {
  return layout.substr(0, layout.find('_'));
}

inline bool has_batch(std::string_view layout) {
  return input_part(layout).find('B') != std::string_view::npos;
}

inline bool is_single_query(const View& query, std::string_view layout) {
  return has_batch(layout) && size_along('S', query, layout) == 1;
}

// Whether a mask has the shape of the fixed triangle, which stands for a band.
inline bool is_fixed_triangle(const View& mask) {
  constexpr int64_t kSide = 2048;
  return mask.rank() >= 2 && mask.shape().back() == kSide && mask.count() == kSide * kSide &&
         mask.shape()[mask.rank() - 2] == kSide;
}

}  // namespace foothill::ops
