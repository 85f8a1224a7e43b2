// What sorting and selecting share: unsigned keys that are in the order of the values.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "backend/cpu/bits.h"
#include "backend/cpu/primitives/reduction/source.h"

namespace foothill::cpu {

// Shorter rows do not repay a radix sort's tables.
inline constexpr int64_t kShortestRadixSort = 64;

template <class Word>
struct Entry {
  Word key;
  Word position;

  friend bool operator<(const Entry& a, const Entry& b) {
    return a.key != b.key ? a.key < b.key : a.position < b.position;
  }
};

// Keys are in the order of the values. Both zeros have one key, and all NaNs the largest.
template <class T>
BitsOf<T> key_of(T value) {
  using Key = BitsOf<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(value) ^ kSign;
  } else {
    const auto bits = std::bit_cast<Key>(value + 0);
    const Key negative = -(bits >> (8 * sizeof(Key) - 1));
    return std::isnan(value) ? std::numeric_limits<Key>::max() : bits ^ (negative | kSign);
  }
}

// An entry's place is the number of those that precede it. Counting them takes no branches.
template <class Word>
const Entry<Word>* sort_by_counting(const Entry<Word>* entries, Entry<Word>* spare, int64_t count) {
  std::array<Word, kShortestRadixSort> keys;
  for (int64_t i = 0; i < count; ++i) keys[i] = entries[i].key;
  std::array<uint8_t, kShortestRadixSort> equals_placed{};
  for (int64_t i = 0; i < count; ++i) {
    Word smaller = 0;
#pragma omp simd reduction(+ : smaller)
    for (int64_t j = 0; j < count; ++j) smaller += static_cast<Word>(keys[j] < keys[i]);
    spare[smaller + equals_placed[smaller]++] = entries[i];
  }
  return spare;
}

// The dtype in which rows of this length are ordered. An entry's position is as wide as its key.
inline DType ordering_dtype(DType dtype, int64_t length) {
  if (length <= UINT32_MAX) return kernel_dtype(dtype);
  return kFloats.contains(dtype) ? DType::kF64 : DType::kI64;
}

}  // namespace foothill::cpu
