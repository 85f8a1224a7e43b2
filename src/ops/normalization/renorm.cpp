#include <cmath>

#include "ops/normalization/planners.h"

namespace foothill::ops {

void plan_renorm(PlanBuilder builder, const Tensor& self, const Tensor& p, int64_t dim,
                 const Tensor& max_norm, const Tensor& out) {
  require_like(out, self);
  const double order = real_value(p);
  if (order != 0 && order != 1 && order != 2 && order != 3)
    refuse("p is {}; it must be 0, 1, 2 or 3", order);
  const double limit = real_value(max_norm);
  if (std::isnan(limit) || limit < 0) refuse("maxNorm is {}; it must be at least 0", limit);
  // The absolute value keeps a limit of -0 from flipping signs.
  builder.add(ScaleSlices{wrap_dim(dim, self), {static_cast<int>(order), std::abs(limit)}}, out,
              self);
}

}  // namespace foothill::ops
