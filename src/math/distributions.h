// From random bits to values, as docs/reference/random.md defines it.
#pragma once

#include <cstdint>

#include "base/limits.h"
#include "math/lanes.h"
#include "math/wide_multiply.h"

namespace foothill::math {

template <class V>
FOOTHILL_PORTABLE V clamp(V value, V lowest, V highest) {
  value = select(lowest > value, lowest, value);
  return select(highest < value, highest, value);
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

  // The steps above `from`: the high part of bits x range.
  // This one works in 16-bit pieces, so that 32-bit lanes can hold it.
  FOOTHILL_PORTABLE uint32_t steps_from_32(uint32_t bits) const {
    const auto narrow_range = static_cast<uint32_t>(range);
    return ((bits >> 16U) * narrow_range + (((bits & 0xFFFFU) * narrow_range) >> 16U)) >> 16U;
  }
  template <class V>
  FOOTHILL_PORTABLE V steps_from_64(V bits) const {
    return multiply_high(bits, V(range));
  }
  template <class V>
  FOOTHILL_PORTABLE V steps_from_128(V low, V high) const {
    const V steps = multiply_high(high, V(range));
    const V room = multiply_low(high, V(range)) ^ V(UINT64_MAX);
    // The low half adds less than the range, which seldom is enough to carry.
    if (!any(room < V(range))) return steps;
    return select(room < multiply_high(low, V(range)), steps + V(1), steps);
  }

  // V is signed, and holds the whole range.
  template <class V>
  FOOTHILL_PORTABLE V value(V steps) const {
    using T = Lane<V>;
    return clamp(wrapping_add(V(static_cast<T>(from)), steps), V(static_cast<T>(limits.lowest)),
                 V(static_cast<T>(limits.highest)));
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
