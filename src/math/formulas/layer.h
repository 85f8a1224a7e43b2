// The fused steps of norms and softmaxes, and their gradients.
#pragma once

#include "math/flushed_exp.h"
#include "math/formula.h"
#include "math/functions.h"
#include "math/operations.h"
#include "math/scaled_difference.h"

namespace foothill::math {

// For logarithms of probabilities. An f32 result below 2^-126 may become 0.
template <class V>
FOOTHILL_PORTABLE V probability_from_log(V x) {
  if constexpr (std::is_same_v<Lane<V>, float>) {
    return flushed_exp(select(x > V(88.0F), V(88.0F), x));
  } else {
    return exp(x);
  }
}

struct WeightedSum : Signature<kAllLanes, 2, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V weight_of_a, V weight_of_b) {
    return plus(times(weight_of_a, a), times(weight_of_b, b));
  }
};

struct Affine : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V slope, V offset) {
    return x * slope + offset;
  }
};

struct ScaledDeviation : Signature<kFloatLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V centre, V factor, V scale) {
    return (x - centre) * factor * scale;
  }
};

// Subtracts first, so that a centre far from 0 costs no accuracy.
struct CentredAffine : Signature<kFloatLanes, 4> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V centre, V slope, V offset) {
    return scaled_difference(x, centre, slope) + offset;
  }
};

struct NormGradient : Signature<kFloatLanes, 4> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V weight, V through_statistics, V rstd) {
    return (gradient * weight - through_statistics) * rstd;
  }
};

struct LogSoftmaxGradient : Signature<kFloatLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V gradient, V output, V sum_of_gradients) {
    return gradient - probability_from_log(output) * sum_of_gradients;
  }
};

}  // namespace foothill::math
