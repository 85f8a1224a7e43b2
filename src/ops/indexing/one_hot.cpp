#include "ops/common/steps.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

using namespace steps;

void plan_one_hot(Plan& plan, const Tensor& self, int64_t classes, const Tensor& on,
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
  const View is_on = result_of(plan, Map{Formula::kEq, DType::kI64}, DType::kBool, out.shape(),
                               labels, spread(numbered(plan, {classes}), out.shape(), along));
  plan.add(Map{Formula::kWhere, out.dtype}, out, is_on, broadcast(squeezed(on), out.shape()),
           broadcast(squeezed(off), out.shape()));
}

}  // namespace foothill::ops
