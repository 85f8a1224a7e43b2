// The terms of losses. A gradient takes the gradient of its term first.
#pragma once

#include "math/formula.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

// The logistic function and the softplus of x and of -x, from one exponential that cannot overflow.
template <class V>
class LogisticPair {
 public:
  FOOTHILL_PORTABLE explicit LogisticPair(V x) : x_(x), decay_(exp(negated(abs(x)))) {}

  FOOTHILL_PORTABLE V rising() const { return select(x_ < V(0), decay_, V(1)) / (V(1) + decay_); }
  FOOTHILL_PORTABLE V falling() const { return select(x_ < V(0), V(1), decay_) / (V(1) + decay_); }

  // The softplus of either sign is this, plus that sign's ramp.
  FOOTHILL_PORTABLE V rounding() const { return log1p(decay_); }
  FOOTHILL_PORTABLE V rising_ramp() const { return select(x_ < V(0), V(0), x_); }
  FOOTHILL_PORTABLE V falling_ramp() const { return select(x_ < V(0), negated(x_), V(0)); }

 private:
  V x_;
  V decay_;
};

struct NllTerm : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V weight, V ignored) {
    return select(ignored == V(0), negated(x * weight), V(0));
  }
};

struct SquaredError : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V target) {
    return (x - target) * (x - target);
  }
};

struct SquaredErrorGradient : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V x, V target) {
    return V(2) * (x - target) * gradient;
  }
};

// With a beta of 0, this is the absolute error.
struct SmoothL1 : Signature<kFloatLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V target, V beta) {
    const V distance = abs(x - target);
    return select(distance < beta, V(0.5) * distance * distance / beta, distance - V(0.5) * beta);
  }
};

struct SmoothL1Gradient : Signature<kFloatLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V x, V target, V beta) {
    const V error = x - target;
    const V sign = select(abs(error) > V(0), flip_sign(V(1), error), error);
    return select(abs(error) < beta, error / beta, sign) * gradient;
  }
};

struct SoftMargin : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V target) {
    const LogisticPair<V> margin(x * target);
    return margin.falling_ramp() + margin.rounding();
  }
};

struct SoftMarginGradient : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V x, V target) {
    return negated(target) * LogisticPair<V>(x * target).falling() * gradient;
  }
};

// The limits here and in the gradient are PyTorch's. They keep both finite at 0 and 1.
struct BinaryEntropy : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V target) {
    const V lowest(-100);
    return (target - V(1)) * at_least(log1p(negated(x)), lowest) -
           target * at_least(log(x), lowest);
  }
};

struct BinaryEntropyGradient : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V x, V target) {
    constexpr auto kSmallestVariance = static_cast<Lane<V>>(1e-12F);
    return gradient * (x - target) / at_least((V(1) - x) * x, V(kSmallestVariance));
  }
};

struct LogitEntropy : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V target, V positive_weight) {
    const LogisticPair<V> logit(x);
    const V rounding = logit.rounding();
    return (V(1) - target) * (logit.rising_ramp() + rounding) +
           positive_weight * target * (logit.falling_ramp() + rounding);
  }
};

// The caller multiplies by the gradient.
struct LogitEntropySlope : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V target, V positive_weight) {
    const LogisticPair<V> logit(x);
    return (V(1) - target) * logit.rising() - positive_weight * target * logit.falling();
  }
};

// Kullback and Leibler's. `is_logarithm` says whether the target is one, as x always is.
struct Divergence : Signature<kFloatLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V target, V is_logarithm) {
    if (all(is_logarithm > V(0))) return exp(target) * (target - x);
    return target * (select(target == V(0), V(0), log(target)) - x);
  }
};

struct DivergenceGradient : Signature<kFloatLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V /*x*/, V target, V is_logarithm) {
    return negated(gradient) * (all(is_logarithm > V(0)) ? exp(target) : target);
  }
};

struct DivergenceTargetGradient : Signature<kFloatLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V x, V target, V is_logarithm) {
    if (all(is_logarithm > V(0))) return gradient * exp(target) * (target - x + V(1));
    return select(target == V(0), V(0), gradient * (log(target) - x + V(1)));
  }
};

// By how much `x` fails to lead `other` by 1, unless that is a target too.
struct RankingHinge : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V other, V other_is_target) {
    return select(other_is_target == V(0), at_least(V(1) - x + other, V(0)), V(0));
  }
};

// The logarithm of the sum of three probabilities, from theirs.
struct MergedPaths : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V c) {
    const V largest = at_least(at_least(a, b), c);
    const V shift = select(largest == V(-kInfinity<Lane<V>>), V(0), largest);
    return log(exp(a - shift) + exp(b - shift) + exp(c - shift)) + shift;
  }
};

}  // namespace foothill::math
