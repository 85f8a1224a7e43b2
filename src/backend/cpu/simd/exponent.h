// math/flushed_exp.h for packs.
#pragma once

#include "backend/cpu/simd/pack.h"
#include "math/flushed_exp.h"

namespace foothill::cpu::FOOTHILL_TARGET {

HWY_INLINE Pack<float> low_bits_as_exponent(Pack<float> x) {
  return same_lanes<float, uint32_t>(hn::ShiftLeft<23>(same_lanes<uint32_t>(x).raw));
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
