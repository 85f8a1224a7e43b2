// Makes a plan behave as if every input but those read back were read before anything is written,
// so that kernels need handle only operands that are apart or that coincide.
#pragma once

#include <optional>

#include "base/overlap.h"
#include "plan/plan.h"

namespace foothill {

// For a view of an argument.
inline Footprint footprint(const View& view, const Addresses& arguments) {
  const int64_t size = size_of(view.dtype);
  return {reinterpret_cast<uintptr_t>(arguments[view.slot]) + view.offset * size, size,
          view.layout};
}

// Nothing if the plan is safe at these addresses. Otherwise a plan that is: it works from copies
// of endangered inputs, and stores outputs that overlap one after another, in row-major order.
std::optional<Plan> without_aliasing(const Plan& plan, const Addresses& arguments);

}  // namespace foothill
