// Which steps the CUDA back end has kernels for. This is apart from the plug-in so that the tracer
// can use it.
#pragma once

#include <algorithm>

#include "plan/loop_body.h"

namespace foothill {

// A new primitive is staged through the CPU until it is named here.
template <class Kind>
inline constexpr bool kHasCudaKernel =
    std::is_same_v<Kind, Map> || std::is_same_v<Kind, Copy> || std::is_same_v<Kind, ScaleSlices> ||
    std::is_same_v<Kind, Gather> || std::is_same_v<Kind, Scatter> ||
    std::is_same_v<Kind, ScatterSlices> || std::is_same_v<Kind, Random> ||
    std::is_same_v<Kind, Matmul>;

// cuBLAS has no integer products that wrap, and counts in 32 bits.
inline bool suits_cublas(const Matmul& matmul, const Step& step) {
  const Dims& a = step[Matmul::kA].shape();
  return category(matmul.dtype) >= Category::kFloat && a[a.size() - 2] <= INT32_MAX &&
         a.back() <= INT32_MAX && step.output.shape().back() <= INT32_MAX;
}

inline bool has_cuda_kernel(const Step& step) {
  if (const auto* matmul = std::get_if<Matmul>(&step.primitive)) return suits_cublas(*matmul, step);
  if (const auto* copy = std::get_if<Copy>(&step.primitive)) return !copy->ordered;
  if (const auto* scatter = std::get_if<ScatterSlices>(&step.primitive)) {
    return !scatter->skips_negative;
  }
  if (const auto* loop = std::get_if<Loop>(&step.primitive)) {
    return std::ranges::all_of(loop->body->first.steps, has_cuda_kernel);
  }
  // These two become Maps and Copies.
  if (step.is_copy() || std::holds_alternative<FusedMap>(step.primitive)) return true;
  return std::visit([]<class Kind>(const Kind&) { return kHasCudaKernel<Kind>; }, step.primitive);
}

}  // namespace foothill
