// From uniform draws in [0, 1) to the distributions of docs/reference/operators/random.md.
#pragma once

#include "math/formula.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

// Box and Muller's transform.
struct Gaussian : Signature<kFloatLanes, 2, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V first, V second, V mean, V deviation) {
    constexpr auto kTurn = static_cast<Lane<V>>(6.28318530717958647692);
    return mean + deviation * (sqrt(V(-2) * log(V(1) - first)) * cos(V(kTurn) * second));
  }
};

// `shift` is 2^-(bit + 1), which moves that bit of the byte to just behind the point.
struct KeepIfBit : Signature<kDivisibleLanes, 2, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V byte, V shift, V scale) {
    const V shifted = byte * shift;
    return select(shifted - floor(shifted) < V(0.5), V(0), x * scale);
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z, Complex<T> byte, Complex<T> shift,
                                            Complex<T> scale) {
    return {apply(z.real, byte.real, shift.real, scale.real),
            apply(z.imag, byte.real, shift.real, scale.real)};
  }
};

// Sorted by falling score, categories are in the order of draws without replacement.
struct RaceScore : Signature<kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V weight, V draw) {
    return select(weight > V(0), weight / negated(log(draw)), V(-1));
  }
};

}  // namespace foothill::math
