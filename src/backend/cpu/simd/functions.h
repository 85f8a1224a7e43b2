// math/functions.h and math/operations.h for packs. The transcendental functions are SLEEF's, where
// u10 means within 1.0 ulp. Its "finz" ones fuse multiplies and adds, and give the same bits on
// every instruction set that can; SSE4 has to make do with the others.
#pragma once

#include <sleef.h>

#include "backend/cpu/simd/exponent.h"
#include "backend/cpu/simd/pack.h"

#if defined(__AVX512F__)
#define FOOTHILL_SLEEF_FLOATS(name, error) Sleef_finz_##name##f16_##error##avx512f
#define FOOTHILL_SLEEF_DOUBLES(name, error) Sleef_finz_##name##d8_##error##avx512f
#elif defined(__AVX2__)
#define FOOTHILL_SLEEF_FLOATS(name, error) Sleef_finz_##name##f8_##error##avx2
#define FOOTHILL_SLEEF_DOUBLES(name, error) Sleef_finz_##name##d4_##error##avx2
#elif defined(__aarch64__)
#define FOOTHILL_SLEEF_FLOATS(name, error) Sleef_finz_##name##f4_##error##advsimd
#define FOOTHILL_SLEEF_DOUBLES(name, error) Sleef_finz_##name##d2_##error##advsimd
#else
#define FOOTHILL_SLEEF_FLOATS(name, error) Sleef_cinz_##name##f4_##error##sse4
#define FOOTHILL_SLEEF_DOUBLES(name, error) Sleef_cinz_##name##d2_##error##sse4
#endif

#define FOOTHILL_FROM_SLEEF(name, error)                                           \
  template <class T, class... Packs>                                               \
  HWY_INLINE Pack<T> name(Pack<T> x, Packs... rest) {                              \
    using Raw = typename Pack<T>::Raw;                                             \
    if constexpr (std::is_same_v<T, float>) {                                      \
      return Raw{FOOTHILL_SLEEF_FLOATS(name, error)(x.raw.raw, rest.raw.raw...)};  \
    } else {                                                                       \
      return Raw{FOOTHILL_SLEEF_DOUBLES(name, error)(x.raw.raw, rest.raw.raw...)}; \
    }                                                                              \
  }

namespace foothill::cpu::FOOTHILL_TARGET {

FOOTHILL_FROM_SLEEF(acos, u10)
FOOTHILL_FROM_SLEEF(acosh, u10)
FOOTHILL_FROM_SLEEF(asin, u10)
FOOTHILL_FROM_SLEEF(asinh, u10)
FOOTHILL_FROM_SLEEF(atan, u10)
FOOTHILL_FROM_SLEEF(atan2, u10)
FOOTHILL_FROM_SLEEF(atanh, u10)
FOOTHILL_FROM_SLEEF(cos, u10)
FOOTHILL_FROM_SLEEF(cosh, u10)
FOOTHILL_FROM_SLEEF(erfc, u15)
FOOTHILL_FROM_SLEEF(exp, u10)
FOOTHILL_FROM_SLEEF(exp2, u10)
FOOTHILL_FROM_SLEEF(expm1, u10)
FOOTHILL_FROM_SLEEF(log, u10)
FOOTHILL_FROM_SLEEF(log10, u10)
FOOTHILL_FROM_SLEEF(log1p, u10)
FOOTHILL_FROM_SLEEF(log2, u10)
FOOTHILL_FROM_SLEEF(pow, u10)
FOOTHILL_FROM_SLEEF(sin, u10)
FOOTHILL_FROM_SLEEF(sinh, u10)
FOOTHILL_FROM_SLEEF(tan, u10)
FOOTHILL_FROM_SLEEF(tanh, u10)

namespace sleef {
FOOTHILL_FROM_SLEEF(erf, u10)
}

// Without fused operations, SLEEF 3.5 is two units off on subnormals, where the function is a line.
template <class T>
HWY_INLINE Pack<T> erf(Pack<T> x) {
  const Pack<T> slope(static_cast<T>(1.1283791670955125739));
  return select(abs(x) < Pack<T>(static_cast<T>(0x1p-60)), x * slope, sleef::erf(x));
}

template <class T>
HWY_INLINE Pack<T> sqrt(Pack<T> x) {
  return hn::Sqrt(x.raw);
}

template <class T>
HWY_INLINE Pack<T> rint(Pack<T> x) {
  return hn::Round(x.raw);
}

HWY_INLINE Pack<int64_t> times(Pack<int64_t> a, Pack<int64_t> b) {
  return same_lanes<int64_t>(multiply_low(same_lanes<uint64_t>(a), same_lanes<uint64_t>(b)));
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
