#pragma once

#include <cstdint>

namespace foothill {

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = 1024 * kKiB;

// For a count of at least 0 and a step of at least 1.
constexpr int64_t ceil_div(int64_t count, int64_t step) {
  if (count <= step) return count > 0 ? 1 : 0;  // Spares small calls a division.
  return (count - 1) / step + 1;
}

constexpr int64_t round_up(int64_t count, int64_t step) { return (count + step - 1) / step * step; }

}  // namespace foothill
