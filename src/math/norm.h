// Limiting a slice's p-norm. Sums are doubles, which hold the cube of any f32 and lose no term.
#pragma once

#include <cmath>

#include "math/lanes.h"

namespace foothill::math {

inline constexpr int kMaxNormOrder = 3;

// What an element adds to the sum under the root.
template <int P, class V>
FOOTHILL_PORTABLE V norm_term(V x) {
  if constexpr (P == 0) {
    // A NaN is passed on, so that its slice is left alone as it is for the other orders.
    return select(abs(x) > V(0), V(1), abs(x));
  } else if constexpr (P == 1) {
    return abs(x);
  } else if constexpr (P == 2) {
    return x * x;
  } else {
    return x * x * abs(x);
  }
}

struct NormLimit {
  int p;
  double max_norm;

  // What to multiply a slice by, given the sum of its terms.
  FOOTHILL_PORTABLE double factor(double sum) const {
    double norm = sum;
    if (p == 2) norm = std::sqrt(sum);
    if (p == 3) norm = std::cbrt(sum);
    return norm > max_norm ? max_norm / norm : 1.0;
  }
};

}  // namespace foothill::math
