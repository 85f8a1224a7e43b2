#include <initializer_list>

#include "ops/indexing/planners.h"

namespace foothill::ops {

void plan_scatter_nd(PlanBuilder builder, const Tensor& data, const Tensor& indices,
                     const Tensor& updates, const Tensor& out) {
  require_same_dtype(updates, data);
  require_same_dtype(out, data);
  for (const Tensor* tensor : {&data, &indices, &updates}) {
    if (tensor->rank() == 0) refuse("{} has rank 0; it must have rank 1 to 8", tensor->name);
  }
  const auto depth = static_cast<size_t>(indices.shape().back());
  if (depth > data.rank()) {
    refuse("indices has shape {}; its last size must be at most data's rank, {}",
           to_string(indices.shape()), data.rank());
  }
  Dims shape(std::span(indices.shape()).first(indices.rank() - 1));
  shape.append(std::span(data.shape()).subspan(depth));
  require_shape(updates, shape, "indices.shape[:-1] + data.shape[indices.shape[-1]:]");
  require_same_shape(out, data);
  builder.add(ScatterSlices{}, out, data, indices, updates);
}

}  // namespace foothill::ops
