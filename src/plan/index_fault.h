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

// Of attention's block table, and of the ends of a grouped product's groups.
Error block_fault(int64_t sequence, int64_t page, int64_t block, int64_t blocks);
Error group_fault(int64_t group, int64_t begin, int64_t end, int64_t rows);

}  // namespace foothill
