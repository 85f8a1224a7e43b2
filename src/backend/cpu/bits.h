// Elements as plain bits, for kernels that only move them.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

namespace foothill::cpu {

// A complex64 has eight bytes, but only the alignment of its parts.
struct [[gnu::packed, gnu::aligned(4)]] Bits64 {
  uint64_t word;
};

using Bits128 = std::array<uint64_t, 2>;

// The unsigned type of T's size, for a T that is aligned as that is.
template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t,
                       std::conditional_t<sizeof(T) == 4, uint32_t,
                                          std::conditional_t<sizeof(T) == 8, uint64_t, Bits128>>>>;

// The type that moves every element of T's size.
template <class T>
using MoverOf = std::conditional_t<sizeof(T) == 8, Bits64, BitsOf<T>>;

}  // namespace foothill::cpu
