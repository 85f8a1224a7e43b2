// The activation functions of neural networks.
#pragma once

#include "math/complex_functions.h"
#include "math/flushed_exp.h"
#include "math/formula.h"
#include "math/formulas/reciprocal.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

// 1 + exp(-x), which may overflow a little early.
template <class V>
FOOTHILL_PORTABLE V logistic_divisor(V x) {
  if constexpr (std::is_same_v<Lane<V>, float>) {
    return select(x < V(-88), V(kInfinity<float>), V(1) + flushed_exp(negated(x)));
  } else {
    return V(1) + exp(negated(x));
  }
}

struct Sigmoid : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return V(1) / logistic_divisor(x);
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    const Complex<double> power = exp(negated(cast<Complex<double>>(z)));
    return cast<Complex<T>>(Reciprocal::apply(Complex<double>{1 + power.real, power.imag}));
  }
};

struct Silu : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return x / logistic_divisor(x);
  }
};

struct SwiGlu : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gate, V x) {
    return Silu::apply(gate) * x;
  }
};

struct Gelu : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    constexpr auto kRootOfHalf = static_cast<Lane<V>>(0.70710678118654752440);
    return V(0.5) * x * (V(1) + erf(x * V(kRootOfHalf)));
  }
};

inline constexpr double kGeluLinear = 1.59576912160573071176;  // 2 * sqrt(2 / pi)
inline constexpr double kGeluCubic = kGeluLinear * 0.044715;

// (1 + tanh(u)) / 2 is the sigmoid of 2u, which is quicker and does not cancel.
struct TanhGelu : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    constexpr auto kLinear = static_cast<Lane<V>>(kGeluLinear);
    constexpr auto kCubic = static_cast<Lane<V>>(kGeluCubic);
    return x / logistic_divisor(x * (V(kLinear) + V(kCubic) * x * x));
  }
};

// With this factor, the sigmoid comes closest to the normal distribution function.
inline constexpr double kFastGeluFactor = 1.702;

struct FastGelu : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return x / logistic_divisor(x * V(static_cast<Lane<V>>(kFastGeluFactor)));
  }
};

struct Relu : Signature<kRealLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return select(x < V(0), V(0), x);
  }
};

struct LeakyRelu : Signature<kFloatLanes, 1, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V slope) {
    return select(x > V(0), x, x * slope);
  }
};

struct Elu : Signature<kFloatLanes, 1, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V alpha, V scale, V input_scale) {
    return select(x > V(0), x * scale, expm1(x * input_scale) * (alpha * scale));
  }
};

struct Hardsigmoid : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return at_most(at_least(x + V(3), V(0)), V(6)) / V(6);
  }
};

struct Hardswish : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return x * at_most(at_least(x + V(3), V(0)), V(6)) / V(6);
  }
};

struct Softplus : Signature<kFloatLanes, 1, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V beta, V threshold) {
    const V scaled = x * beta;
    // log(1 + exp(scaled)), in a form that cannot overflow.
    const V smooth = Relu::apply(scaled) + log1p(exp(negated(abs(scaled))));
    return select(scaled > threshold, x, smooth / beta);
  }
};

struct Glu : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V gate) {
    return x / logistic_divisor(gate);
  }
};

struct AddRelu : Signature<kRealLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V alpha) {
    return Relu::apply(plus(a, times(alpha, b)));
  }
};

struct Prelu : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V slope) {
    return LeakyRelu::apply(x, slope);
  }
};

struct LogSigmoid : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return at_most(x, V(0)) - log1p(exp(negated(abs(x))));
  }
};

// tanh(log(1 + e)) is n / (n + 2), where n = e * (e + 2). Beyond 20, that rounds to 1.
template <class V>
FOOTHILL_PORTABLE V tanh_of_softplus(V x) {
  const V e = exp(at_most(x, V(20)));
  const V n = e * (e + V(2));
  return n / (n + V(2));
}

struct Mish : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return x * tanh_of_softplus(x);
  }
};

struct Hardshrink : Signature<kFloatLanes, 1, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V limit) {
    return select(abs(x) > limit || is_not_a_number(x), x, V(0));
  }
};

struct Softshrink : Signature<kFloatLanes, 1, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V limit) {
    return select(abs(x) > limit || is_not_a_number(x), x - flip_sign(limit, x), V(0));
  }
};

}  // namespace foothill::math
