#pragma once

#include <bit>
#include <cstdint>

#include "math/wide_multiply.h"

namespace foothill::math {

// Divides by a fixed positive number with a multiplication (Granlund and Montgomery, 1994).
class Divider {
 public:
  Divider() = default;
  explicit Divider(int64_t divisor)
      : shift_(static_cast<unsigned>(std::bit_width(static_cast<uint64_t>(divisor) - 1))),
        multiplier_(static_cast<uint64_t>((((Uint128{1} << shift_) - divisor) << 64U) / divisor) +
                    1) {}

  // For a dividend of at least 0.
  FOOTHILL_PORTABLE int64_t divide(int64_t dividend) const {
    const auto n = static_cast<uint64_t>(dividend);
    return static_cast<int64_t>((multiply_high(multiplier_, n) + n) >> shift_);
  }

 private:
  unsigned shift_;
  uint64_t multiplier_;
};

}  // namespace foothill::math
