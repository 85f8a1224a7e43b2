#pragma once

#include <cstdint>

#include "base/error.h"
#include "plan/primitives/facts.h"

namespace foothill {

// The first index, in row-major order, that a step found out of range.
struct BadIndex {
  int64_t position;
  int64_t value;
};

Error index_fault(const IndexRule& rule, BadIndex bad);

}  // namespace foothill
