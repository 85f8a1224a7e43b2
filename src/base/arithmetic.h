#pragma once

#include <cstdint>

namespace foothill {

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = 1024 * kKiB;

// For a count of at least 0 and a step of at least 1. Many CPUs divide 32 bits several times faster
// than 64, which small calls notice.
constexpr int64_t floor_div(int64_t count, int64_t step) {
  if (count < step) return 0;
  if (step == 1) return count;
  return count <= UINT32_MAX ? static_cast<uint32_t>(count) / static_cast<uint32_t>(step)
                             : count / step;
}

constexpr int64_t ceil_div(int64_t count, int64_t step) {
  return count > 0 ? floor_div(count - 1, step) + 1 : 0;
}

constexpr int64_t round_up(int64_t count, int64_t step) { return ceil_div(count, step) * step; }

}  // namespace foothill
