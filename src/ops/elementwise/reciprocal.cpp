#include "math/formula_list.h"
#include "ops/elementwise/planners.h"

namespace foothill::ops {
namespace {

// Chosen so that the result is rounded only once. Unlike Elementwise, this uses the 16-bit kernels.
DType computing_dtype(const Tensor& self, const Tensor& out) {
  if (category(self.dtype) < Category::kFloat) return DType::kF32;
  return self.dtype == out.dtype ? self.dtype : computed(self.dtype);
}

}  // namespace

void plan_reciprocal(PlanBuilder builder, const Tensor& self, const Tensor& out) {
  const DType dtype = computing_dtype(self, out);
  require_castable(dtype, out);
  require_same_shape(out, self);
  builder.add(Map{Formula::kReciprocal, dtype}, out, self);
}

}  // namespace foothill::ops
