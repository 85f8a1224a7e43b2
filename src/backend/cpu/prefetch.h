#pragma once

#include <cstdint>

namespace foothill::cpu {

inline constexpr int64_t kCacheLine = 64;

// 0 at the start of a line.
inline int64_t bytes_to_next_line(const void* address) {
  return static_cast<int64_t>(-reinterpret_cast<uintptr_t>(address) % kCacheLine);
}

// How far ahead of a sequential pass its memory is asked for. The hardware's own prefetcher stops
// at every 4 KiB border, and starts slowly.
inline constexpr int64_t kStreamAhead = 2048;

enum class Cache : uint8_t { kFirstLevel = 3, kSecondLevel = 2 };

// base + offset, for prefetching. It is formed as an integer, since a pointer outside its array
// would be undefined.
template <class T>
[[gnu::always_inline]] inline const T* displaced(const T* base, int64_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const T*>(reinterpret_cast<uintptr_t>(base) +
                                    static_cast<uintptr_t>(offset) * sizeof(T));
}

// Starts loading base[offset], which may be anywhere: a prefetch never faults.
template <Cache Into = Cache::kFirstLevel, class T>
[[gnu::always_inline]] inline void prefetch_element(const T* base, int64_t offset) {
  __builtin_prefetch(displaced(base, offset), 0, static_cast<int>(Into));
}

// Starts loading `count` elements from base[offset] on, a cache line at a time.
template <Cache Into = Cache::kFirstLevel, class T>
[[gnu::always_inline]] inline void prefetch_run(const T* base, int64_t offset, int64_t count) {
  for (int64_t i = 0; i < count; i += kCacheLine / int64_t{sizeof(T)})
    prefetch_element<Into>(base, offset + i);
}

// For a sequential pass that is about to use `count` elements at `position`.
template <class T>
[[gnu::always_inline]] inline void prefetch_stream(const T* position, int64_t count = 1) {
  prefetch_run(position, kStreamAhead / int64_t{sizeof(T)}, count);
}

}  // namespace foothill::cpu
