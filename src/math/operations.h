// Arithmetic that means the same for every kind of lane: integers wrap, and complex numbers are
// included.
#pragma once

#include "base/element.h"
#include "math/lanes.h"

namespace foothill::math {

// Packs wrap by themselves.
template <class V>
using Wrapping = typename std::conditional_t<std::is_integral_v<V>, std::make_unsigned<V>,
                                             std::type_identity<V>>::type;

template <class V>
FOOTHILL_PORTABLE V plus(V a, V b) {
  return V(Wrapping<V>(a) + Wrapping<V>(b));
}

template <class V>
FOOTHILL_PORTABLE V minus(V a, V b) {
  return V(Wrapping<V>(a) - Wrapping<V>(b));
}

template <class V>
FOOTHILL_PORTABLE V times(V a, V b) {
  return V(Wrapping<V>(a) * Wrapping<V>(b));
}

template <class V>
FOOTHILL_PORTABLE V quotient_of(V a, V b) {
  return a / b;
}

template <class V>
FOOTHILL_PORTABLE V negated(V x) {
  if constexpr (Real<Lane<V>>) {
    return flip_sign(x, V(-1));
  } else {
    return minus(V(0), x);
  }
}

// In complex arithmetic, GCC 12 fuses products into their sums even when told not to.
template <class T>
FOOTHILL_PORTABLE T unfused(T product) {
#ifndef __CUDA_ARCH__
  asm("" : "+g"(product));
#endif
  return product;
}

template <class T>
FOOTHILL_PORTABLE Complex<T> plus(Complex<T> a, Complex<T> b) {
  return {a.real + b.real, a.imag + b.imag};
}

template <class T>
FOOTHILL_PORTABLE Complex<T> minus(Complex<T> a, Complex<T> b) {
  return {a.real - b.real, a.imag - b.imag};
}

template <class T>
FOOTHILL_PORTABLE Complex<T> times(Complex<T> a, Complex<T> b) {
  return {unfused(a.real * b.real) - unfused(a.imag * b.imag),
          unfused(a.real * b.imag) + unfused(a.imag * b.real)};
}

// Smith's method, which squares nothing that could overflow.
template <class T>
FOOTHILL_PORTABLE Complex<T> quotient_of(Complex<T> a, Complex<T> b) {
  if (b.real == 0 && b.imag == 0) return {a.real / abs(b.real), a.imag / abs(b.imag)};
  if (abs(b.real) >= abs(b.imag)) {
    const T ratio = b.imag / b.real;
    const T scale = 1 / (b.real + b.imag * ratio);
    return {(a.real + unfused(a.imag * ratio)) * scale, (a.imag - unfused(a.real * ratio)) * scale};
  }
  const T ratio = b.real / b.imag;
  const T scale = 1 / (b.imag + b.real * ratio);
  return {(unfused(a.real * ratio) + a.imag) * scale, (unfused(a.imag * ratio) - a.real) * scale};
}

template <class T>
FOOTHILL_PORTABLE Complex<T> negated(Complex<T> z) {
  return {-z.real, -z.imag};
}

template <class V>
FOOTHILL_PORTABLE auto is_not_a_number(V x) {
  return !(x == x);  // NOLINT(misc-redundant-expression)
}

// x, or `bound` if x is beyond it. A NaN in either gives NaN.
template <class V>
FOOTHILL_PORTABLE V at_least(V x, V bound) {
  return select(x < bound || is_not_a_number(bound), bound, x);
}

template <class V>
FOOTHILL_PORTABLE V at_most(V x, V bound) {
  return select(x > bound || is_not_a_number(bound), bound, x);
}

}  // namespace foothill::math
