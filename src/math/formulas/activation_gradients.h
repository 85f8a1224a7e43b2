// The activations' gradients. `grad` is that of the result y, and x is the input.
#pragma once

#include "math/formulas/activation.h"

namespace foothill::math {

// For x <= 0, where a subnormal result does not matter.
template <class V>
FOOTHILL_PORTABLE V decaying_exp(V x) {
  if constexpr (std::is_same_v<Lane<V>, float>) {
    return flushed_exp(x);
  } else {
    return exp(x);
  }
}

struct ThresholdBackward : Signature<kRealLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x, V threshold) {
    return select(x < threshold || x == threshold, V(0), grad);
  }
};

struct TanhBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V y) {
    return grad * (V(1) - y * y);
  }
};

struct SigmoidBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V y) {
    return grad * (V(1) - y) * y;
  }
};

struct SiluBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    const V gate = Sigmoid::apply(x);
    return grad * gate * (V(1) + x * (V(1) - gate));
  }
};

struct FastGeluBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    return SiluBackward::apply(grad, x * V(static_cast<Lane<V>>(kFastGeluFactor)));
  }
};

struct GeluBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    constexpr auto kRootOfHalf = static_cast<Lane<V>>(0.70710678118654752440);
    constexpr auto kPeak = static_cast<Lane<V>>(0.39894228040143267794);  // 1 / sqrt(2 * pi)
    const V density = V(kPeak) * decaying_exp(V(-0.5) * x * x);
    return grad * (V(0.5) * (V(1) + erf(x * V(kRootOfHalf))) + x * density);
  }
};

struct TanhGeluBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    const V linear(static_cast<Lane<V>>(kGeluLinear));
    const V cubic = V(static_cast<Lane<V>>(kGeluCubic)) * x * x;
    // The gate and its complement, without taking either from 1.
    const V odds = decaying_exp(negated(abs(x * (linear + cubic))));
    const V larger = V(1) / (V(1) + odds);
    const V smaller = odds * larger;
    const V gate = select(x < V(0), smaller, larger);
    return grad * (gate + smaller * larger * x * (linear + V(3) * cubic));
  }
};

struct HardtanhBackward : Signature<kFloatLanes, 2, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x, V lowest, V highest) {
    return select(x > lowest && x < highest, grad, V(0));
  }
};

struct HardsigmoidBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    return select(abs(x) < V(3), grad / V(6), V(0));
  }
};

struct HardswishBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    return select(x > V(-3), select(x < V(3), grad * (x / V(3) + V(0.5)), grad), V(0));
  }
};

struct ShrinkBackward : Signature<kFloatLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x, V limit) {
    return select(abs(x) > limit || is_not_a_number(x), grad, V(0));
  }
};

struct PreluBackward : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x, V slope) {
    return select(x > V(0), grad, grad * slope);
  }
};

// What an element adds to the slope's gradient.
struct PreluSlopeBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    return select(x > V(0), V(0), grad * x);
  }
};

// With `grad`, these two would have too many values for one formula.
struct EluDerivative : Signature<kFloatLanes, 1, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V alpha, V scale, V input_scale) {
    return select(x > V(0), scale, input_scale * alpha * scale * exp(x * input_scale));
  }
};

struct EluDerivativeOfResult : Signature<kFloatLanes, 1, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V y, V alpha, V scale, V input_scale) {
    return select(y > V(0), scale, input_scale * (y + alpha * scale));
  }
};

struct SoftplusBackward : Signature<kFloatLanes, 2, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x, V beta, V threshold) {
    return select(x * beta > threshold, grad, grad / logistic_divisor(x * beta));
  }
};

struct LogSigmoidBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    return grad / logistic_divisor(negated(x));
  }
};

struct MishBackward : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x) {
    const V gate = tanh_of_softplus(x);
    return grad * (gate + Silu::apply(x) * (V(1) - gate * gate));
  }
};

struct GluGateBackward : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V grad, V x, V gate) {
    return SigmoidBackward::apply(grad * x, Sigmoid::apply(gate));
  }
};

struct LogitBackward : Signature<kFloatLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V grad, V margin) {
    const auto has_margin = !(margin < V(0));
    const V lowest = select(has_margin, margin, V(0));
    const V outside = select(has_margin, V(0), V(kNaN<Lane<V>>));
    return select(x < lowest || x > V(1) - lowest, outside, grad / (abs(x) * (V(1) - x)));
  }
};

}  // namespace foothill::math
