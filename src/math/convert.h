#pragma once

#include <cmath>
#include <limits>

#include "base/element.h"

namespace foothill::math {

// `cast` for any value at all. A float wraps into an integer type of 8 or 16 bits, as in PyTorch,
// and gives 0 if it is beyond int32. A wider type gets its nearest value. NaN becomes 0.
template <class To, class From>
FOOTHILL_PORTABLE To convert(From value) {
  if constexpr (std::is_integral_v<To> && ComplexNumber<From>) {
    return convert<To>(value.real);
  } else if constexpr (std::is_integral_v<To> && Float16<From>) {
    return convert<To>(widen(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From> && sizeof(To) < 4) {
    return static_cast<To>(static_cast<int32_t>(std::fabs(value) < From{0x1p31} ? value : From{0}));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    constexpr To kLowest = std::numeric_limits<To>::min();
    constexpr To kHighest = std::numeric_limits<To>::max();
    // The highest value may round up, to the first one that is out of range.
    const bool high = value >= static_cast<From>(kHighest);
    const bool low = value <= static_cast<From>(kLowest);
    const bool within = value > static_cast<From>(kLowest) && value < static_cast<From>(kHighest);
    const auto whole = static_cast<To>(within ? value : From{0});
    return high ? kHighest : low ? kLowest : whole;
  } else {
    return cast<To>(value);
  }
}

}  // namespace foothill::math
