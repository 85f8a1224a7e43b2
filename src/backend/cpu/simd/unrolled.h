#pragma once

#include "backend/cpu/simd/pack.h"

namespace foothill::cpu::FOOTHILL_TARGET {

// Calls body(0) to body(Count - 1) without a loop, so that arrays of packs stay in registers.
template <int64_t Count, class Body>
HWY_INLINE void unrolled(const Body& body) {
#pragma GCC unroll 8
  for (int64_t i = 0; i < Count; ++i) body(i);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
