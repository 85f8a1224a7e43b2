// Sums, products, powers and signs.
#pragma once

#include "math/complex_functions.h"
#include "math/formula.h"
#include "math/formulas/reciprocal.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

struct Add : Signature<kAllLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return plus(a, b);
  }
};

struct AddScaled : Signature<kAllLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V alpha) {
    return plus(a, times(alpha, b));
  }
};

struct Sub : Signature<kAllLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return minus(a, b);
  }
};

struct SubScaled : Signature<kAllLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V alpha) {
    return minus(a, times(alpha, b));
  }
};

struct Mul : Signature<kAllLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return times(a, b);
  }
};

struct Div : Signature<kDivisibleLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return quotient_of(a, b);
  }
};

struct Addcdiv : Signature<kFloatLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V dividend, V divisor, V factor) {
    return x + factor * dividend / divisor;
  }
};

struct Addcmul : Signature<kRealLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V a, V b, V factor) {
    return plus(x, times(times(factor, a), b));
  }
};

struct MulScaled : Signature<kFloatLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V factor) {
    return a * b * factor;
  }
};

// Goes from the nearer end, so that both ends are exact.
struct Lerp : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V start, V end, V weight) {
    const V span = end - start;
    return select(abs(weight) < V(0.5), start + weight * span, end - span * (V(1) - weight));
  }
};

struct Pow : Signature<kAllLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V base, V exponent) {
    if constexpr (Real<Lane<V>>) {
      const auto squares = exponent == V(2);
      if (all(squares)) return base * base;
      const auto stays = exponent == V(1);  // As in a square's gradient.
      if (all(stays)) return base;
      return select(squares, base * base, select(stays, base, pow(base, exponent)));
    } else {
      return each_lane(OfIntegers{}, base, exponent);
    }
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> base, Complex<T> exponent) {
    return cast<Complex<T>>(
        of_complex(cast<Complex<double>>(base), cast<Complex<double>>(exponent)));
  }

 private:
  // As in PyTorch, the whole exponents from -2 to 3 avoid the logarithm, so that i^2 is exactly -1.
  static FOOTHILL_PORTABLE Complex<double> of_complex(Complex<double> base,
                                                      Complex<double> exponent) {
    if (base.real == 1 && base.imag == 0) return {1, 0};
    if (exponent.imag == 0) {
      const double n = exponent.real;
      if (n == 0) return {1, 0};
      if (n == 1) return base;
      const Complex<double> square = times(base, base);
      if (n == 2) return square;
      if (n == 3) return times(square, base);
      if (n == -1 || n == -2) return Reciprocal::apply(n == -1 ? base : square);
    }
    return exp(times(exponent, log(base)));
  }

  struct OfIntegers {
    template <class T>
    FOOTHILL_PORTABLE T operator()(T base, T exponent) const {
      if (exponent < 0) {
        // The fraction is cut off.
        if (base != 1 && base != -1) return 0;
        exponent &= 1;
      }
      T power = 1;
      for (; exponent != 0; exponent >>= 1, base = times(base, base)) {
        if ((exponent & 1) != 0) power = times(power, base);
      }
      return power;
    }
  };
};

struct Neg : Signature<kAllLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return negated(x);
  }
};

// Scaled by a power of two, so that the squares of the parts stay in range.
struct ScaledComplex {
  double scale;
  double real;
  double imag;

  template <class T>
  static FOOTHILL_PORTABLE ScaledComplex of(Complex<T> z) {
    const double size = abs(static_cast<double>(z.real)) + abs(static_cast<double>(z.imag));
    const double scale = select(size > 0x1p500, 0x1p-600, select(size < 0x1p-500, 0x1p600, 1.0));
    return {scale, z.real * scale, z.imag * scale};
  }

  FOOTHILL_PORTABLE double magnitude() const {
    return sqrt(unfused(real * real) + unfused(imag * imag));
  }
};

struct Abs : Signature<kAllLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    if constexpr (Real<Lane<V>>) {
      return abs(x);
    } else {
      return select(x < V(0), negated(x), x);
    }
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    if (abs(z.real) == kInfinity<T> || abs(z.imag) == kInfinity<T>) return {kInfinity<T>, 0};
    const auto scaled = ScaledComplex::of(z);
    return {static_cast<T>(scaled.magnitude() / scaled.scale), 0};
  }
};

struct Sign : Signature<kAllLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return select(x > V(0), V(1), select(x < V(0), V(-1), V(0)));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    if (z.real == 0 && z.imag == 0) return {0, 0};
    const auto scaled = ScaledComplex::of(z);
    const double magnitude = scaled.magnitude();
    return {static_cast<T>(scaled.real / magnitude), static_cast<T>(scaled.imag / magnitude)};
  }
};

}  // namespace foothill::math
