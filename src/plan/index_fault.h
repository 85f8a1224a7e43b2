#pragma once

#include <cstdint>

#include "base/error.h"
#include "plan/plan.h"

namespace foothill {

// The first index, in row-major order, that a step found out of range.
struct BadIndex {
  int64_t position;
  int64_t value;
};

// The step's input that holds indices.
inline constexpr size_t kIndexInput = 1;

// The index at a row-major position must lie in [0, limit).
int64_t index_limit(const Step& step, int64_t position);

Error index_fault(const Step& step, BadIndex bad);

}  // namespace foothill
