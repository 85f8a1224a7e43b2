#include "ops/common/indices.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

void plan_coalesce_sparse(PlanBuilder builder, const Tensor& keys, const Tensor& places,
                          const Tensor& indices, const Tensor& values, const Tensor& new_indices,
                          const Tensor& new_values) {
  require_rank(keys, 1);
  require_rank(indices, 2);
  require_rank(values, 1, kUsualMaxRank);
  const int64_t count = indices.shape()[0];
  require_shape(places, {count}, "an element for each row of indices");
  Dims shape = values.shape();
  shape[0] = count;
  require_shape(values, shape, "a slice for each row of indices");
  shape[0] = keys.count();
  require_shape(new_values, shape, "a slice for each of uniqueLen");
  require_shape(new_indices, {keys.count(), indices.shape()[1]}, "a row for each of uniqueLen");
  require_same_dtype(new_indices, indices);
  require_same_dtype(new_values, values);
  add_index_check(builder, places, keys.count());
  const auto merge = [&](math::Combine combine, const View& source, const View& out) {
    builder.add(Scatter{0, combine}, out, filled(0, out.shape(), out.dtype),
                broadcast_along(places, source.shape()), source);
  };
  merge(math::Combine::kReplace, indices, new_indices);
  merge(math::Combine::kAdd, values, new_values);
}

}  // namespace foothill::ops
