// How a scattered value joins the element that is already there.
#pragma once

#include <cstdint>
#include <type_traits>

#include "base/element.h"

namespace foothill::math {

enum class Combine : uint8_t { kReplace, kAdd, kMultiply };

template <Combine How, class T>
FOOTHILL_PORTABLE T combine(T old, T value) {
  constexpr bool kAdds = How == Combine::kAdd;
  if constexpr (How == Combine::kReplace) {
    return value;
  } else if constexpr (std::is_same_v<T, Bool>) {
    return {static_cast<uint8_t>(kAdds ? (old.byte | value.byte) != 0
                                       : old.byte != 0 && value.byte != 0)};
  } else if constexpr (ComplexNumber<T>) {
    return kAdds ? T{old.real + value.real, old.imag + value.imag}
                 : T{old.real * value.real - old.imag * value.imag,
                     old.real * value.imag + old.imag * value.real};
  } else if constexpr (std::is_integral_v<T>) {
    // Unsigned and at least as wide as int, so that overflow wraps.
    using Wrapping = std::common_type_t<std::make_unsigned_t<T>, unsigned>;
    const auto a = static_cast<Wrapping>(old);    // NOLINT(bugprone-signed-char-misuse)
    const auto b = static_cast<Wrapping>(value);  // NOLINT(bugprone-signed-char-misuse)
    return static_cast<T>(kAdds ? a + b : a * b);
  } else {
    return kAdds ? old + value : old * value;
  }
}

}  // namespace foothill::math
