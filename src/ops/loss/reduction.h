// What every loss shares: how its terms are reduced, and the type they are computed in.
#pragma once

#include <initializer_list>

#include "ops/common/checks.h"

namespace foothill::ops {

// PyTorch's numbering.
enum class LossReduction : uint8_t { kNone, kMean, kSum };

inline LossReduction loss_reduction(int64_t reduction) {
  if (reduction < 0 || reduction > static_cast<int64_t>(LossReduction::kSum)) {
    refuse("reduction is {}; it must be 0 (none), 1 (mean) or 2 (sum)", reduction);
  }
  return static_cast<LossReduction>(reduction);
}

// Checks that these are floats.
inline DType loss_dtype(std::initializer_list<const Tensor*> tensors) {
  DType dtype = DType::kF32;
  for (const Tensor* tensor : tensors) {
    require_dtype(*tensor, kFloats);
    if (tensor->dtype == DType::kF64) dtype = DType::kF64;
  }
  return dtype;
}

inline View single_element(const Tensor& tensor) {
  return reshaped_output(tensor, {}, "one element");
}

// For a mean or a sum.
inline void add_reduction(PlanBuilder builder, LossReduction reduction, const Tensor& out,
                          const View& terms) {
  const auto kind = reduction == LossReduction::kMean ? Reduce::Kind::kMean : Reduce::Kind::kSum;
  builder.add(Reduce{kind, terms.dtype, terms.rank()}, single_element(out), terms);
}

}  // namespace foothill::ops
