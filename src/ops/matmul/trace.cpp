#include "ops/common/steps.h"
#include "ops/matmul/planners.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {

void plan_trace(Plan& plan, const Tensor& self, const Tensor& out) {
  require_rank(self, 2);
  plan_sum(plan, with_view(self, steps::diagonal_of(self)), {}, false, out.dtype, out);
}

}  // namespace foothill::ops
