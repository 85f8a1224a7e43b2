// The two 16-bit float formats, and conversions that round once, to nearest even.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "base/portable.h"

namespace foothill {

struct Half {
  static constexpr uint16_t kInfinity = 0x7C00;
  uint16_t bits;
};

struct BFloat16 {
  static constexpr uint16_t kInfinity = 0x7F80;
  uint16_t bits;
};

template <class T>
concept Float16 = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

// The type in which elements stored as T are computed.
template <class T>
using Computed = std::conditional_t<Float16<T>, float, T>;

// std::bit_cast, which GPU code cannot call.
template <class To, class From>
FOOTHILL_PORTABLE To same_bits(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

template <Float16 T>
FOOTHILL_PORTABLE bool is_nan(T value) {
  return (value.bits & 0x7FFFU) > T::kInfinity;
}

FOOTHILL_PORTABLE float widen(BFloat16 value) {
  return same_bits<float>(uint32_t{value.bits} << 16U);
}

FOOTHILL_PORTABLE float widen(Half value) {
#ifdef __CUDA_ARCH__
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
  return wide;
#else
  const uint32_t magnitude = value.bits & 0x7FFFU;
  const uint32_t rebias = magnitude >= Half::kInfinity ? 255 - 31 : 127 - 15;
  const uint32_t normal = (magnitude << 13U) + (rebias << 23U);
  const auto subnormal =
      same_bits<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
  const uint32_t sign = (value.bits & 0x8000U) << 16U;
  return same_bits<float>(sign | (magnitude < 0x400 ? subnormal : normal));
#endif
}

// Drops the low `count` bits, rounding to nearest even.
FOOTHILL_PORTABLE uint32_t round_off_bits(uint32_t bits, uint32_t count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1U)) >> count;
}

template <Float16 T>
FOOTHILL_PORTABLE T narrow(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  T rounded;
  if constexpr (std::is_same_v<T, BFloat16>) {
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(value));
  } else {
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(value));
  }
  return rounded;
#else
  const auto bits = same_bits<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7FFFFFFFU;
  const bool nan = magnitude > 0x7F800000U;
  if constexpr (std::is_same_v<T, BFloat16>) {
    return {static_cast<uint16_t>(nan ? (bits >> 16U) | 0x40U : round_off_bits(bits, 16))};
  } else {
    // Adding 0.5 makes the hardware round a small value to a multiple of 2^-24.
    const uint32_t subnormal =
        same_bits<uint32_t>(same_bits<float>(magnitude) + 0.5F) - same_bits<uint32_t>(0.5F);
    const uint32_t normal = round_off_bits(magnitude - ((127U - 15U) << 23U), 13);
    uint32_t result = magnitude < same_bits<uint32_t>(0x1p-14F) ? subnormal : normal;
    result = magnitude >= same_bits<uint32_t>(65520.0F) ? Half::kInfinity : result;
    result = nan ? 0x7E00U | ((magnitude >> 13U) & 0x3FFU) : result;
    return {static_cast<uint16_t>(result | ((bits >> 16U) & 0x8000U))};
  }
#endif
}

// A float that rounds to 16 bits as `value` itself would. An inexact result is made odd, so that
// it can never be mistaken for a tie.
template <class T>
FOOTHILL_PORTABLE float round_to_odd(T value) {
  if constexpr (std::is_same_v<T, float> || sizeof(T) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    const auto nearest = static_cast<float>(value);
    const double back = nearest;
    const bool overshot = value < 0 ? back < value : back > value;
    const bool inexact = back < value || back > value;
    return same_bits<float>((same_bits<uint32_t>(nearest) - (overshot ? 1U : 0U)) |
                            (inexact ? 1U : 0U));
  } else if constexpr (sizeof(T) == 4) {
    return round_to_odd(static_cast<double>(value));
  } else {
    // Beyond 2^53 a double is inexact too: fold the low bits into one.
    constexpr T kLowBits = 0x7FF;
    const T folded = (value & ~kLowBits) | ((value & kLowBits) != 0 ? kLowBits + 1 : 0);
    const auto nearest = static_cast<double>(value);
    const bool exact = nearest < 0x1p53 && nearest > -0x1p53;
    return round_to_odd(exact ? nearest : static_cast<double>(folded));
  }
}

}  // namespace foothill
