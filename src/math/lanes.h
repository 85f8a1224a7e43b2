// The lane operations that formulas are written in, for plain numbers.
//
// A formula is a template over a value type V. V is a number here and on a GPU, and a SIMD pack in
// CPU kernels, which overloads the same names. Beyond these, V has the arithmetic and comparison
// operators, and V(x) puts x in every lane. Comparisons give masks, which combine with && || and !.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "base/portable.h"

namespace foothill::math {

template <class V>
struct LaneOf {
  using Type = V;
};

template <class V>
requires requires { typename V::Lane; }
struct LaneOf<V> {
  using Type = typename V::Lane;
};

// The number type of one lane of V.
template <class V>
using Lane = typename LaneOf<V>::Type;

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <class T>
concept Real = std::is_floating_point_v<T>;

template <Real T>
inline constexpr T kInfinity = static_cast<T>(__builtin_huge_val());

template <Real T>
inline constexpr T kNaN = static_cast<T>(__builtin_nan(""));

FOOTHILL_PORTABLE bool any(bool mask) { return mask; }
FOOTHILL_PORTABLE bool all(bool mask) { return mask; }

template <Number T>
FOOTHILL_PORTABLE T select(bool mask, T yes, T no) {
  return mask ? yes : no;
}

template <Real T>
FOOTHILL_PORTABLE T abs(T x) {
  return std::fabs(x);
}

template <Real T>
FOOTHILL_PORTABLE T floor(T x) {
  return std::floor(x);
}

template <Real T>
FOOTHILL_PORTABLE T trunc(T x) {
  return std::trunc(x);
}

// -x where the sign bit of `sign` is set, else x.
template <Real T>
FOOTHILL_PORTABLE T flip_sign(T x, T sign) {
  return std::signbit(sign) ? -x : x;
}

// x - a * b, without rounding the product.
template <Real T>
FOOTHILL_PORTABLE T minus_product(T x, T a, T b) {
  return std::fma(-a, b, x);
}

// Correctly rounded.
template <Real T>
FOOTHILL_PORTABLE T reciprocal(T x) {
  return 1 / x;
}

// 1 / x, off by less than 2^-23 of itself.
FOOTHILL_PORTABLE float near_reciprocal(float x) { return 1 / x; }

template <Number T>
FOOTHILL_PORTABLE T wrapping_add(T a, T b) {
  using Unsigned = std::make_unsigned_t<T>;
  return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
}

// The 64-bit product of the low 32 bits of each.
FOOTHILL_PORTABLE uint64_t multiply_low_halves(uint64_t a, uint64_t b) {
  return uint64_t{static_cast<uint32_t>(a)} * static_cast<uint32_t>(b);
}

// A value whose low 32 bits are x's high ones. The rest is unspecified.
FOOTHILL_PORTABLE uint64_t high_half(uint64_t x) { return x >> 32U; }

// The low 32 bits of `low`, below the low 32 bits of `high`.
FOOTHILL_PORTABLE uint64_t join_low_halves(uint64_t low, uint64_t high) {
  return static_cast<uint32_t>(low) | (high << 32U);
}

// Applies a formula of doubles to integers. Operands and result must be whole and below 2^51.
template <class Formula, Number T, Number... Rest>
FOOTHILL_PORTABLE T through_doubles(Formula formula, T first, Rest... rest) {
  return static_cast<T>(formula(static_cast<double>(first), static_cast<double>(rest)...));
}

// Applies a function of plain numbers one lane at a time, for what has no vector form.
template <class Function, Number T>
FOOTHILL_PORTABLE T each_lane(Function function, T a, T b) {
  return function(a, b);
}

}  // namespace foothill::math
