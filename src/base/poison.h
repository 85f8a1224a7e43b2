// Tells AddressSanitizer about slack that lies inside a block, where it would otherwise miss a
// kernel that overruns. In other builds these do nothing.
#pragma once

#include <cstdint>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace foothill {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kPoisons = true;
#else
inline constexpr bool kPoisons = false;
#endif

inline void poison([[maybe_unused]] const void* data, [[maybe_unused]] int64_t size) {
#ifdef __SANITIZE_ADDRESS__
  __asan_poison_memory_region(data, size);
#endif
}

inline void unpoison([[maybe_unused]] const void* data, [[maybe_unused]] int64_t size) {
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(data, size);
#endif
}

}  // namespace foothill
