#pragma once

#include "math/formula.h"
#include "math/lanes.h"

namespace foothill::math {

inline constexpr DTypeSet kReciprocalTypes = kFloats | kComplexTypes;

struct Reciprocal : Signature<kReciprocalTypes, 1> {
  static constexpr bool kIsTuned = true;

  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return reciprocal(x);
  }

  // The reciprocal of 11 bits is never within 2^-23 of a tie, so this rounds as the exact one does.
  template <class V>
  static FOOTHILL_PORTABLE V apply_for_16_bits(V x) {
    return near_reciprocal(x);
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    if (z.real == 0 && z.imag == 0) return {kInfinity<T>, kNaN<T>};
    if (abs(z.real) == kInfinity<T> || abs(z.imag) == kInfinity<T>) {
      return {flip_sign(T{0}, z.real), flip_sign(-T{0}, z.imag)};
    }
    // conj(z) / |z|^2, scaled by a power of two so that the square stays in range.
    const double size = abs(static_cast<double>(z.real)) + abs(static_cast<double>(z.imag));
    const double scale = select(size > 0x1p500, 0x1p-600, select(size < 0x1p-500, 0x1p600, 1.0));
    const double real = z.real * scale;
    const double imag = z.imag * scale;
    const double square = real * real + imag * imag;
    return {static_cast<T>(real / square * scale), static_cast<T>(-imag / square * scale)};
  }
};

}  // namespace foothill::math
