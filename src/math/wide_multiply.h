#pragma once

#include <cstdint>

#include "base/portable.h"

namespace foothill::math {

__extension__ using Uint128 = unsigned __int128;

// The high half of the whole product.
FOOTHILL_PORTABLE uint64_t multiply_high(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>((Uint128{a} * b) >> 64U);
}

FOOTHILL_PORTABLE uint32_t multiply_high(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>((uint64_t{a} * b) >> 32U);
}

FOOTHILL_PORTABLE uint64_t multiply_low(uint64_t a, uint64_t b) { return a * b; }

}  // namespace foothill::math
