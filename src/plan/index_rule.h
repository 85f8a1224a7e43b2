#pragma once

#include <array>
#include <cstdint>

#include "plan/plan.h"

namespace foothill {

// The step's input that holds indices.
inline constexpr size_t kIndexInput = 1;

// What a step demands of its indices. It is plain data, so that a GPU can keep it with a fault.
struct IndexRule {
  size_t rank;
  std::array<int64_t, kUsualMaxRank> shape;
  int64_t tuple_size;
  std::array<int64_t, kUsualMaxRank> limits;

  // The index at a row-major position must lie in [0, limit).
  int64_t limit_at(int64_t position) const { return limits[position % tuple_size]; }
};

// For a step that has indices.
IndexRule index_rule(const Step& step);

}  // namespace foothill
