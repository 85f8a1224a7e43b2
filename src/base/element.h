// The C++ types of tensor elements, and the cast between any two of them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "base/float16.h"
#include "base/portable.h"

namespace foothill {

// Any non-zero byte is true. C++'s own bool makes values other than 0 and 1 undefined.
struct Bool {
  uint8_t byte;
};

template <class T>
struct Complex {
  T real;
  T imag;
};

template <class T>
concept ComplexNumber = std::is_same_v<T, Complex<float>> || std::is_same_v<T, Complex<double>>;

// Rounds once and wraps integers. A float cast to an integer must be within its range.
template <class To, class From>
FOOTHILL_PORTABLE To cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<From, Bool>) {
    return cast<To>(static_cast<uint8_t>(value.byte != 0));
  } else if constexpr (Float16<From>) {
    return cast<To>(widen(value));
  } else if constexpr (ComplexNumber<From> && ComplexNumber<To>) {
    return {cast<decltype(To::real)>(value.real), cast<decltype(To::real)>(value.imag)};
  } else if constexpr (ComplexNumber<From> && std::is_same_v<To, Bool>) {
    return {static_cast<uint8_t>(value.real != 0 || value.imag != 0)};
  } else if constexpr (ComplexNumber<From>) {
    return cast<To>(value.real);
  } else if constexpr (ComplexNumber<To>) {
    return {cast<decltype(To::real)>(value), 0};
  } else if constexpr (std::is_same_v<To, Bool>) {
    return {static_cast<uint8_t>(value != 0)};
  } else if constexpr (Float16<To>) {
    return narrow<To>(round_to_odd(value));
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace foothill
