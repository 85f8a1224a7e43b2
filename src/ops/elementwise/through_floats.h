// For operators that an NPU runs on integers, although their formulas are of floats.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// Calls apply(self, out) if self holds floats. Otherwise `apply` works on a copy of self in
// `dtype`, and the result is converted to out, which has self's dtype.
template <class Apply>
void apply_through_floats(PlanBuilder builder, DType dtype, const Tensor& self, const Tensor& out,
                          const Apply& apply) {
  if (kFloats.contains(self.dtype)) return apply(self, out);
  require_same_dtype(out, self);
  require_same_shape(out, self);
  const Tensor floats = with_view(self, builder.empty(dtype, self.shape()));
  builder.add(Copy{}, floats, self);
  apply(floats, floats);
  builder.add(Copy{}, out, floats);
}

}  // namespace foothill::ops
