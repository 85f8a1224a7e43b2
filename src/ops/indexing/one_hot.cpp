#include "ops/common/indices.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

void plan_one_hot(PlanBuilder builder, const Tensor& self, int64_t classes, const Tensor& on,
                  const Tensor& off, int64_t axis, const Tensor& out) {
  for (const Tensor* value : {&on, &off}) {
    require_same_dtype(*value, out);
    if (value->count() != 1)
      refuse("{} has shape {}; it must have 1 element", value->name, to_string(value->shape()));
  }
  const auto rank = std::ssize(self.shape()) + 1;
  if (axis < -rank || axis >= rank) refuse("axis is {}; it must be in [{}, {})", axis, -rank, rank);
  const size_t along = axis < 0 ? axis + rank : axis;
  const View labels = unsqueezed(self, along, classes);
  require_shape(out, labels.shape(), "self's shape with numClasses at axis");
  const View is_on =
      builder.add_temporary(Map{Formula::kEq, DType::kI64}, DType::kBool, out.shape(), labels,
                            broadcast_along(builder.arange({classes}), out.shape(), along));
  builder.add(Map{Formula::kWhere, out.dtype}, out, is_on, broadcast(squeezed(on), out.shape()),
              broadcast(squeezed(off), out.shape()));
}

}  // namespace foothill::ops
