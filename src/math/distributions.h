// From random bits to values, as docs/random.md defines it.
#pragma once

#include <cstdint>

#include "base/limits.h"
#include "math/lanes.h"
#include "math/wide_multiply.h"

namespace foothill::math {

template <class T>
FOOTHILL_PORTABLE T clamp(T value, T lowest, T highest) {
  value = value < lowest ? lowest : value;
  return value > highest ? highest : value;
}

struct UniformIntegers {
  int64_t from;
  uint64_t range;
  Interval<int64_t> limits;  // Keeps a value inside the range when it is rounded to a float.

  // Enough bits that no value's probability is off by more than 2^-16 of itself.
  FOOTHILL_PORTABLE int bits_per_draw() const {
    if (range <= uint64_t{1} << 16U) return 32;
    return range <= uint64_t{1} << 48U ? 64 : 128;
  }

  // The high part of bits x range, from 16-bit pieces so that 32-bit lanes can hold it.
  FOOTHILL_PORTABLE uint32_t step(uint32_t bits) const {
    const auto narrow_range = static_cast<uint32_t>(range);
    return ((bits >> 16U) * narrow_range + (((bits & 0xFFFFU) * narrow_range) >> 16U)) >> 16U;
  }
  FOOTHILL_PORTABLE uint64_t step(uint64_t bits) const { return multiply_high(bits, range); }
  FOOTHILL_PORTABLE uint64_t step(uint64_t low, uint64_t high) const {
    return static_cast<uint64_t>((Uint128{high} * range + multiply_high(low, range)) >> 64U);
  }

  // T must hold the whole range.
  template <class T>
  FOOTHILL_PORTABLE T value(uint64_t step) const {
    return clamp(static_cast<T>(static_cast<uint64_t>(from) + step), static_cast<T>(limits.lowest),
                 static_cast<T>(limits.highest));
  }
};

struct UniformReals {
  double start;
  double span;
  double scale;  // 2 where the whole span would overflow, else 1.
  Interval<double> limits;

  FOOTHILL_PORTABLE float value(uint32_t bits) const {
    return stretch(static_cast<float>(static_cast<int32_t>(bits >> 8U)) * 0x1p-24F);
  }
  FOOTHILL_PORTABLE double value(uint64_t bits) const {
    return stretch(static_cast<double>(static_cast<int64_t>(bits >> 11U)) * 0x1p-53);
  }

 private:
  template <class T>
  FOOTHILL_PORTABLE T stretch(T unit) const {
    return clamp((static_cast<T>(start) + unit * static_cast<T>(span)) * static_cast<T>(scale),
                 static_cast<T>(limits.lowest), static_cast<T>(limits.highest));
  }
};

}  // namespace foothill::math
