// The remainder of floored division: exact, with the divisor's sign.
#pragma once

#include <limits>

#include "math/formula.h"
#include "math/lanes.h"

namespace foothill::math {

inline constexpr DTypeSet kRemainderTypes = kFloats | kIndexTypes;

struct Remainder : Signature<kRemainderTypes, 2> {
  static constexpr bool kIsTuned = true;

  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    if constexpr (Real<Lane<V>>) {
      // a mod -b = -(-a mod b), so only positive divisors need work.
      return flip_sign(of_reals(flip_sign(a, b), abs(b)), b);
    } else {
      return of_integers(a, b);
    }
  }

 private:
  // Below this, every integer is a T, so a rounded quotient's floor is right or one too large.
  template <class T>
  static constexpr T kSmallQuotient = static_cast<T>(uint64_t{1} << std::numeric_limits<T>::digits);

  template <class V>
  static FOOTHILL_PORTABLE V from_small_quotient(V x, V divisor, V quotient) {
    const V rest = minus_product(x, floor(quotient), divisor);
    return select(rest < V(0), rest + divisor, rest);
  }

  template <class V>
  static FOOTHILL_PORTABLE V of_reals(V x, V divisor) {
    using T = Lane<V>;
    const V quotient = x / divisor;
    if (all(abs(quotient) < V(kSmallQuotient<T>) && divisor < V(kInfinity<T>))) [[likely]] {
      return from_small_quotient(x, divisor, quotient);
    }
    const auto defined = abs(x) < V(kInfinity<T>) && divisor > V(0);
    const auto finite = defined && divisor < V(kInfinity<T>);
    const V of_finite = of_finite_reals(select(finite, x, V(0)), select(finite, divisor, V(1)));
    const V by_infinity = select(x < V(0), divisor, abs(x));
    return select(finite, of_finite, select(defined, by_infinity, V(kNaN<T>)));
  }

  // What a correctly rounded quotient leaves over is exact, so each step takes off a multiple of
  // the divisor and a whole mantissa of the quotient.
  template <class V>
  static FOOTHILL_PORTABLE V of_finite_reals(V x, V divisor) {
    using T = Lane<V>;
    constexpr T kLeap = static_cast<T>(std::is_same_v<T, float> ? 0x1p100 : 0x1p960);
    V quotient = x / divisor;
    while (any(abs(quotient) >= V(kSmallQuotient<T>))) {
      V multiple = divisor;
      while (any(abs(quotient) == V(kInfinity<T>))) {
        multiple = select(abs(quotient) == V(kInfinity<T>), multiple * V(kLeap), multiple);
        quotient = x / multiple;
      }
      x = minus_product(x, trunc(quotient), multiple);
      quotient = x / divisor;
    }
    return from_small_quotient(x, divisor, quotient);
  }

  // Exact for whole numbers below 2^51: their quotient cannot round up to an integer.
  struct OfWholeDoubles {
    template <class D>
    FOOTHILL_PORTABLE D operator()(D x, D divisor) const {
      return x - floor(x / divisor) * divisor;
    }
  };

  // For a dividend of high * 2^32 + low. One exact step first makes the upper part small.
  struct OfSplitDividend {
    template <class D>
    FOOTHILL_PORTABLE D operator()(D high, D low, D divisor) const {
      const D upper = high * D(0x1p32);
      return OfWholeDoubles{}(minus_product(upper, trunc(upper / divisor), divisor) + low, divisor);
    }
  };

  struct OfWideIntegers {
    FOOTHILL_PORTABLE int64_t operator()(int64_t a, int64_t b) const {
      if (b == -1) return 0;
      const int64_t rest = a % b;
      // Masks and no branch, since the signs are a coin toss.
      return rest + (b & ((rest ^ b) >> 63) & -static_cast<int64_t>(rest != 0));
    }
  };

  // Shifted by 2^50, numbers in [-2^50, 2^50) have no bit above the 51st.
  template <class V>
  static FOOTHILL_PORTABLE V high_bits(V x) {
    return wrapping_add(x, V(int64_t{1} << 50)) & V(-(int64_t{1} << 51));
  }

  template <class V>
  static FOOTHILL_PORTABLE V by_non_zero(V a, V b) {
    if constexpr (sizeof(Lane<V>) == sizeof(int64_t)) {
      if (!all((high_bits(a) | high_bits(b)) == V(0))) [[unlikely]] {
        if (!all(high_bits(b) == V(0))) return each_lane(OfWideIntegers{}, a, b);
        return through_doubles(OfSplitDividend{}, a >> 32, a & V(UINT32_MAX), b);
      }
    }
    return through_doubles(OfWholeDoubles{}, a, b);
  }

  template <class V>
  static FOOTHILL_PORTABLE V of_integers(V a, V b) {
    const auto by_zero = b == V(0);
    return select(by_zero, a, by_non_zero(a, select(by_zero, V(1), b)));
  }
};

}  // namespace foothill::math
