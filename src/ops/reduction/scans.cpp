// Cumulative sums, products, minima and maxima.
#include <utility>

#include "ops/reduction/lines.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {

using namespace reduction;
using namespace steps;

void plan_scan(Plan& plan, math::Combine combine, const Tensor& self, int64_t dim, DType dtype,
               const Tensor& out) {
  require_result_dtype(self, dtype, out, kElementTypes);
  require_same_shape(out, self);
  move_dim_last(plan.add(Scan{combine, dtype}, out, self), wrap_dim_of_any_rank(dim, self));
}

void plan_cumprod(Plan& plan, const Tensor& self, const Tensor& dim, DType dtype,
                  const Tensor& out) {
  plan_scan(plan, math::Combine::kMultiply, self, dim.constant.as<int64_t>(), dtype, out);
}

// A Hillis-Steele scan of indices: each round doubles the window. `replaces` says whether a later
// element beats an earlier one.
void plan_cummin_or_cummax(Plan& plan, Formula replaces, const Tensor& self, int64_t dim,
                           const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_same_shape(values, self);
  require_same_shape(positions, self);
  const Dims& shape = lines.source.shape();
  const size_t last = lines.last();
  const int64_t length = lines.length();
  View best = copied(plan, broadcast(numbered(plan, {length}), shape), DType::kI64);
  View next = plan.temporary(DType::kI64, shape);
  const View records = plan.temporary(self.dtype, shape);
  const View wins = plan.temporary(DType::kBool, shape);
  const View is_nan = plan.temporary(DType::kBool, shape);
  for (int64_t reach = 1; reach < length; reach *= 2) {
    const auto early = [&](const View& view) { return sliced(view, last, 0, length - reach); };
    const auto late = [&](const View& view) { return sliced(view, last, reach, length - reach); };
    plan.add(GatherSlices{last}, records, lines.source, best);
    plan.add(Map{replaces, self.dtype}, late(wins), late(records), early(records));
    if (kFloats.contains(self.dtype)) {
      plan.add(Map{Formula::kNe, self.dtype}, late(is_nan), late(records), late(records));
      plan.add(Map{Formula::kAdd, DType::kI32}, late(wins), late(wins), late(is_nan));
    }
    plan.add(Copy{}, sliced(next, last, 0, reach), sliced(best, last, 0, reach));
    plan.add(Map{Formula::kWhere, DType::kI64}, late(next), late(wins), late(best), early(best));
    std::swap(best, next);
  }
  plan.add(GatherSlices{last}, lines.moved(values), lines.source, best);
  add_copy(plan, lines.moved(positions), best);
}

}  // namespace foothill::ops
