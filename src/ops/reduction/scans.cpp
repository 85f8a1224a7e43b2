// Cumulative sums, products, minima and maxima.
#include <utility>

#include "ops/reduction/lines.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {

using namespace reduction;

void plan_scan(PlanBuilder builder, Scan::Kind kind, const Tensor& self, int64_t dim, DType dtype,
               const Tensor& out) {
  require_result_dtype(self, dtype, out, kElementTypes);
  require_same_shape(out, self);
  move_dim_last(builder.add(Scan{kind, dtype}, out, self), wrap_dim_of_any_rank(dim, self));
}

void plan_cumprod(PlanBuilder builder, const Tensor& self, const Tensor& dim, DType dtype,
                  const Tensor& out) {
  plan_scan(builder, Scan::Kind::kProduct, self, dim.constant.as<int64_t>(), dtype, out);
}

void plan_cummin_or_cummax(PlanBuilder builder, Scan::Kind kind, const Tensor& self, int64_t dim,
                           const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_same_shape(values, self);
  require_same_shape(positions, self);
  builder.add(Scan{kind, self.dtype}, lines.moved(values), lines.source)
      .set(Scan::kPositions, lines.moved(positions));
}

}  // namespace foothill::ops
