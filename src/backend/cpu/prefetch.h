#pragma once

#include <cstdint>

namespace foothill::cpu {

// Starts loading base[offset], which may be anywhere: a prefetch never faults. The address is
// formed as an integer, since a pointer outside its array would be undefined.
template <class T>
[[gnu::always_inline]] inline void prefetch_element(const T* base, int64_t offset) {
  const uintptr_t address =
      reinterpret_cast<uintptr_t>(base) + static_cast<uintptr_t>(offset) * sizeof(T);
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace foothill::cpu
