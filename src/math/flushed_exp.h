// An exponential of f32 lanes that is small enough to inline. For SIMD packs, also include
// backend/cpu/simd/exponent.h.
#pragma once

#include <cstdint>

#include "base/float16.h"
#include "math/lanes.h"

namespace foothill::math {

// The float whose sign and exponent are the lowest nine bits of x, and whose mantissa is 0.
FOOTHILL_PORTABLE float low_bits_as_exponent(float x) {
  return same_bits<float>(same_bits<uint32_t>(x) << 23U);
}

// As a softmax needs it: x is at most 88 or NaN, and results below 2^-126 may become 0.
template <class V>
FOOTHILL_PORTABLE V flushed_exp(V x) {
  // Added to a small number, this rounds it to a whole one, and leaves that in the lowest bits with
  // an exponent's bias.
  constexpr float kRounder = 0x1.8p23F + 127;
  x = select(x < V(-88.0F), V(-88.0F), x);
  const V power = minus_product(V(kRounder), x, V(-0x1.715476p0F));
  const V whole = power - V(kRounder);
  // -r, where r = x - whole * ln 2. With it, each step of Horner's rule is one minus_product.
  const V s = minus_product(minus_product(V(0.0F) - x, whole, V(-0x1.62e4p-1F)), whole,
                            V(-0x1.7f7d1cp-20F));
  // The minimax polynomial for |r| <= ln 2 / 2, off by 3e-9.
  V sum = minus_product(V(0x1.123a0cp-7F), s, V(0x1.6a23f4p-10F));
  sum = minus_product(V(0x1.5558f2p-5F), s, sum);
  sum = minus_product(V(0x1.555492p-3F), s, sum);
  sum = minus_product(V(0x1.fffffcp-2F), s, sum);
  sum = minus_product(V(1.0F), s, sum);
  return minus_product(V(1.0F), s, sum) * low_bits_as_exponent(power);
}

}  // namespace foothill::math
