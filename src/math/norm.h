// Limiting a slice's p-norm. Sums are doubles, which hold the cube of any f32 and lose no term.
#pragma once

#include <cmath>

#include "base/element.h"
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

// To within a unit or two in the last place, and the same on every back end, which std::cbrt is
// not. For sums of norm terms, which are far from the ends of the range of a double.
FOOTHILL_PORTABLE double cube_root(double x) {
  // A third of the exponent, by way of the bits, is within 4%. Each of Halley's steps cubes that.
  const auto high_bits = static_cast<uint32_t>(same_bits<uint64_t>(x) >> 32U);
  auto root = same_bits<double>(uint64_t{high_bits / 3 + 0x2A9F7893U} << 32U);
  for (int step = 0; step < 3; ++step) {
    const double cube = root * root * root;
    root += root * (x - cube) / (cube + cube + x);
  }
  return x > 0 && x < kInfinity<double> ? root : x;
}

struct NormLimit {
  int p;
  double max_norm;
};

// What to multiply a slice by, given the sum of its terms. NaN says that it has a NaN.
template <int P>
FOOTHILL_PORTABLE double norm_factor(double sum, double max_norm) {
  double norm = sum;
  if constexpr (P == 2) norm = std::sqrt(sum);
  if constexpr (P == 3) norm = cube_root(sum);
  return norm <= max_norm ? 1.0 : max_norm / norm;
}

// An f32 holds any power of an f16 that is needed, and far more digits than its result keeps. So a
// few terms may be added, and the factor applied, in lanes that are twice as many.
template <class T>
inline constexpr bool kFloatsSuffice = std::is_same_v<T, Half>;

template <class T>
FOOTHILL_PORTABLE T scaled(T value, double factor) {
  using Product = std::conditional_t<kFloatsSuffice<T>, float, double>;
  return cast<T>(static_cast<float>(cast<Product>(value) * static_cast<Product>(factor)));
}

}  // namespace foothill::math
