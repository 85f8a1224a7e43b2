#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "math/wide_multiply.h"

namespace foothill::math {

// Divides by a fixed positive number with a multiplication (Granlund and Montgomery, 1994).
// Int is int32_t or int64_t.
template <class Int = int64_t>
class Divider {
 public:
  Divider() = default;
  explicit Divider(Int divisor)
      : shift_(static_cast<unsigned>(std::bit_width(static_cast<Unsigned>(divisor) - 1))),
        multiplier_(static_cast<Unsigned>(
            (((Uint128{1} << shift_) - divisor) << (8 * sizeof(Int))) / divisor + 1)) {}

  // For a dividend of at least 0.
  FOOTHILL_PORTABLE Int divide(Int dividend) const {
    const auto n = static_cast<Unsigned>(dividend);
    return static_cast<Int>((multiply_high(multiplier_, n) + n) >> shift_);
  }

 private:
  using Unsigned = std::make_unsigned_t<Int>;

  unsigned shift_;
  Unsigned multiplier_;
};

}  // namespace foothill::math
