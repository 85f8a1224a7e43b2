// For backward operators: a 16-bit float holds a saved count or statistic only roughly.
#pragma once

#include "math/formula_list.h"
#include "ops/common/checks.h"

namespace foothill::ops {

// How far a saved value may be from the one that it stands for, relative to itself. That is a
// little more than one rounding, since it may have been rounded twice or summed in another order.
constexpr double saving_error(DType dtype) {
  constexpr double kMargin = 1.1;
  switch (dtype) {
    case DType::kBF16: return kMargin * 0x1p-8;
    case DType::kF16: return kMargin * 0x1p-11;
    case DType::kF32: return kMargin * 0x1p-24;
    default: return kMargin * 0x1p-53;
  }
}

// `recomputed` where that rounds to `saved`, which may be to an infinity. Elsewhere the caller has
// chosen another value, and `saved` stays. The result is f64.
inline View unrounded(PlanBuilder builder, const View& saved, const View& recomputed) {
  const View exact = broadcast(recomputed, saved.shape());
  const View rounded = builder.clone(exact, saved.dtype);
  const View agrees = builder.map({Formula::kEq, DType::kF64}, rounded, saved);
  return builder.map({Formula::kWhere, DType::kF64}, agrees, exact, saved);
}

}  // namespace foothill::ops
