// math/functions.h and math/operations.h for packs. The transcendental functions are SLEEF's, each
// within 1 ulp. Its "finz" ones fuse multiplies and adds, and give the same bits on every
// instruction set that can; SSE4 has to make do with the others.
#pragma once

#include <sleef.h>

#include "backend/cpu/simd/exponent.h"
#include "backend/cpu/simd/pack.h"

#if defined(__AVX512F__)
#define FOOTHILL_SLEEF_FLOATS(name) Sleef_finz_##name##f16_u10avx512f
#define FOOTHILL_SLEEF_DOUBLES(name) Sleef_finz_##name##d8_u10avx512f
#elif defined(__AVX2__)
#define FOOTHILL_SLEEF_FLOATS(name) Sleef_finz_##name##f8_u10avx2
#define FOOTHILL_SLEEF_DOUBLES(name) Sleef_finz_##name##d4_u10avx2
#elif defined(__aarch64__)
#define FOOTHILL_SLEEF_FLOATS(name) Sleef_finz_##name##f4_u10advsimd
#define FOOTHILL_SLEEF_DOUBLES(name) Sleef_finz_##name##d2_u10advsimd
#else
#define FOOTHILL_SLEEF_FLOATS(name) Sleef_cinz_##name##f4_u10sse4
#define FOOTHILL_SLEEF_DOUBLES(name) Sleef_cinz_##name##d2_u10sse4
#endif

#define FOOTHILL_FROM_SLEEF(name)                                           \
  template <class T, class... Packs>                                        \
  HWY_INLINE Pack<T> name(Pack<T> x, Packs... rest) {                       \
    using Raw = typename Pack<T>::Raw;                                      \
    if constexpr (std::is_same_v<T, float>) {                               \
      return Raw{FOOTHILL_SLEEF_FLOATS(name)(x.raw.raw, rest.raw.raw...)};  \
    } else {                                                                \
      return Raw{FOOTHILL_SLEEF_DOUBLES(name)(x.raw.raw, rest.raw.raw...)}; \
    }                                                                       \
  }

namespace foothill::cpu::FOOTHILL_TARGET {

FOOTHILL_FROM_SLEEF(cos)
FOOTHILL_FROM_SLEEF(erf)
FOOTHILL_FROM_SLEEF(exp)
FOOTHILL_FROM_SLEEF(expm1)
FOOTHILL_FROM_SLEEF(log)
FOOTHILL_FROM_SLEEF(log1p)
FOOTHILL_FROM_SLEEF(pow)
FOOTHILL_FROM_SLEEF(sin)
FOOTHILL_FROM_SLEEF(tanh)

template <class T>
HWY_INLINE Pack<T> sqrt(Pack<T> x) {
  return hn::Sqrt(x.raw);
}

HWY_INLINE Pack<int64_t> times(Pack<int64_t> a, Pack<int64_t> b) {
  return same_lanes<int64_t>(multiply_low(same_lanes<uint64_t>(a), same_lanes<uint64_t>(b)));
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
