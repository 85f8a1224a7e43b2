#pragma once

#include <cstdint>

#include "base/portable.h"

namespace foothill::math {

__extension__ using Uint128 = unsigned __int128;

// The high 64 bits of the 128-bit product.
FOOTHILL_PORTABLE uint64_t multiply_high(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>((Uint128{a} * b) >> 64U);
}

FOOTHILL_PORTABLE uint64_t multiply_low(uint64_t a, uint64_t b) { return a * b; }

}  // namespace foothill::math
