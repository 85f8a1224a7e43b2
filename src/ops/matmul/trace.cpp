#include "ops/common/indices.h"
#include "ops/matmul/planners.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {

void plan_trace(PlanBuilder builder, const Tensor& self, const Tensor& out) {
  require_rank(self, 2);
  plan_sum(builder, with_view(self, diagonal_of(self)), {}, false, out.dtype, out);
}

}  // namespace foothill::ops
