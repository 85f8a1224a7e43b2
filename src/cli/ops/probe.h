// Finds out what an operator accepts by calling its phase 1, so that the answer cannot go stale.
#pragma once

#include <vector>

#include "base/dtype.h"
#include "cli/ops/catalog.h"

namespace foothill::cli {

// Nothing is set if no acceptable call was found.
struct Abilities {
  // For each parameter, the dtypes that it has in some accepted call.
  std::vector<std::vector<DType>> dtypes;
  bool has_cuda_steps = false;
  bool has_staged_steps = false;
};

Abilities probe(const Operator& op);

}  // namespace foothill::cli
