// Elements as plain bits, for kernels that only move them.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

namespace foothill::cpu {

using Bits128 = std::array<uint64_t, 2>;

// The type that moves an element of type T.
template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t,
                       std::conditional_t<sizeof(T) == 4, uint32_t,
                                          std::conditional_t<sizeof(T) == 8, uint64_t, Bits128>>>>;

}  // namespace foothill::cpu
