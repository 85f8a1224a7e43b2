#include "ops/indexing/planners.h"

namespace foothill::ops {

void plan_take(PlanBuilder builder, const Tensor& self, const Tensor& index, const Tensor& out) {
  require_same_dtype(out, self);
  require_same_shape(out, index);
  builder.add(Gather{}, out, self, index);
}

}  // namespace foothill::ops
