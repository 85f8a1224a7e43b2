// Complex numbers from and to their coordinates. A real number is held as a real part.
#pragma once

#include "math/formula.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

struct Cartesian : Signature<kComplexTypes, 2> {
  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> real, Complex<T> imag) {
    return {real.real, imag.real};
  }
};

struct Polar : Signature<kComplexTypes, 2> {
  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> radius, Complex<T> angle) {
    return {radius.real * cos(angle.real), radius.real * sin(angle.real)};
  }
};

struct Angle : Signature<kDivisibleLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return select(x < V(0), V(kPi<V>), select(is_not_a_number(x), x, V(0)));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    return {atan2(z.imag, z.real), 0};
  }
};

}  // namespace foothill::math
