// What the CUDA back end does itself. It is said here so that it can be listed without a GPU.
#pragma once

#include "plan/plan.h"

namespace foothill {

// A new primitive is staged through the CPU until it is named here.
template <class Kind>
inline constexpr bool kHasCudaKernel =
    std::is_same_v<Kind, Map> || std::is_same_v<Kind, Copy> || std::is_same_v<Kind, ScaleSlices> ||
    std::is_same_v<Kind, Gather> || std::is_same_v<Kind, Scatter> ||
    std::is_same_v<Kind, ScatterSlices> || std::is_same_v<Kind, Random>;

inline bool has_cuda_kernel(const Step& step) {
  if (const auto* copy = std::get_if<Copy>(&step.primitive)) return !copy->ordered;
  return std::visit([]<class Kind>(const Kind&) { return kHasCudaKernel<Kind>; }, step.primitive);
}

}  // namespace foothill
