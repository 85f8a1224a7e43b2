// The elementary functions.
#pragma once

#include "math/complex_functions.h"
#include "math/formula.h"
#include "math/formulas/reciprocal.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

struct Sqrt : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return sqrt(x);
  }
};

struct Rsqrt : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return V(1) / sqrt(x);
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    return cast<Complex<T>>(Reciprocal::apply(sqrt(cast<Complex<double>>(z))));
  }
};

struct Log : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return log(x);
  }
};

struct Exp : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return exp(x);
  }
};

struct Sin : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return sin(x);
  }
};

struct Cos : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return cos(x);
  }
};

struct Tanh : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return tanh(x);
  }
};

struct Tan : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return tan(x);
  }
};

struct Asin : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return asin(x);
  }
};

struct Acos : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return acos(x);
  }
};

struct Atan : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return atan(x);
  }
};

struct Atanh : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return atanh(x);
  }
};

struct Exp2 : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return exp2(x);
  }
};

struct Expm1 : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return expm1(x);
  }
};

struct Log2 : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return log2(x);
  }
};

struct Log10 : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return log10(x);
  }
};

struct Erf : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return erf(x);
  }
};

struct Erfc : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return erfc(x);
  }
};

struct Atan2 : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V y, V x) {
    return atan2(y, x);
  }
};

// SLEEF's functions overflow too early. These take over where the result is the same but for that.
template <class V>
FOOTHILL_PORTABLE V log_if_huge(V x, V offset, V otherwise) {
  const auto is_huge = x > V(0x1p60);
  return any(is_huge) ? select(is_huge, log(x) + offset, otherwise) : otherwise;
}

template <class V>
FOOTHILL_PORTABLE V half_exp_if_large(V x, V otherwise) {
  const auto is_large = x > V(std::is_same_v<Lane<V>, float> ? 88 : 709);
  if (!any(is_large)) return otherwise;
  const V root = exp(x * V(0.5));
  return select(is_large, root * V(0.5) * root, otherwise);
}

struct Log1p : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return log_if_huge(x, V(0), log1p(x));
  }
};

struct Asinh : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return flip_sign(log_if_huge(abs(x), V(kLn2<V>), asinh(abs(x))), x);
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    return asinh(z);
  }
};

struct Acosh : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return select(x < V(1), V(kNaN<Lane<V>>), log_if_huge(x, V(kLn2<V>), acosh(x)));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    return acosh(z);
  }
};

struct Sinh : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return flip_sign(half_exp_if_large(abs(x), sinh(abs(x))), x);
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    return sinh(z);
  }
};

struct Cosh : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return half_exp_if_large(abs(x), cosh(x));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    return cosh(z);
  }
};

struct Sinc : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    const V within_a_turn = x - V(2) * rint(x * V(0.5));
    return select(x == V(0), V(1), sin(V(kPi<V>) * within_a_turn) / (V(kPi<V>) * x));
  }
};

// Winitzki's estimate, refined by Halley's method.
struct Erfinv : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V signed_y) {
    constexpr auto kHalfRootOfPi = static_cast<Lane<V>>(0.88622692545275801365);
    const V y = abs(signed_y);
    const V logarithm = log((V(1) - y) * (V(1) + y));
    const V middle = V(4.33F) + logarithm * V(0.5);
    V x = select(y < V(0.25), y * V(kHalfRootOfPi),
                 sqrt(sqrt(middle * middle - logarithm * V(6.8F)) - middle));
    for (int step = 0; step < (std::is_same_v<Lane<V>, float> ? 2 : 3); ++step) {
      const V excess = select(y < V(0.5), erf(x) - y, (V(1) - y) - erfc(x));
      const V newton = excess * V(kHalfRootOfPi) * exp(x * x);
      x = x - newton / (V(1) + x * newton);
    }
    return flip_sign(select(y == V(1), V(kInfinity<Lane<V>>), x), signed_y);
  }
};

// A negative margin stands for none.
struct Logit : Signature<kFloatLanes, 1, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V margin) {
    const V inside = select(x < margin, margin, at_most(x, V(1) - margin));
    const V p = select(margin < V(0), x, inside);
    return log(p / (V(1) - p));
  }
};

struct XLogY : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V y) {
    return select(x == V(0) && !is_not_a_number(y), V(0), x * log(y));
  }
};

// -|a - b|, which is 0 for equal infinities too.
template <class V>
FOOTHILL_PORTABLE V negated_distance(V a, V b) {
  return select(a == b, V(0), negated(abs(a - b)));
}

struct LogAddExp : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return at_least(a, b) + log1p(exp(negated_distance(a, b)));
  }
};

struct LogAddExp2 : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return at_least(a, b) + log1p(exp2(negated_distance(a, b))) / V(kLn2<V>);
  }
};

}  // namespace foothill::math
