// What the CUDA back end does itself. It is said here so that it can be listed without a GPU.
#pragma once

#include "plan/plan.h"

namespace foothill {

// A new primitive is staged through the CPU until it is named here.
template <class Work>
inline constexpr bool kHasCudaKernel =
    std::is_same_v<Work, Map> || std::is_same_v<Work, Copy> || std::is_same_v<Work, ScaleSlices> ||
    std::is_same_v<Work, Gather> || std::is_same_v<Work, Scatter> ||
    std::is_same_v<Work, ScatterSlices> || std::is_same_v<Work, Random>;

inline bool has_cuda_kernel(const Step& step) {
  if (const auto* copy = std::get_if<Copy>(&step.primitive)) return !copy->ordered;
  return std::visit([]<class Work>(const Work&) { return kHasCudaKernel<Work>; }, step.primitive);
}

}  // namespace foothill
