// The elementwise sum of a list of tensors.
#include "math/formula_list.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {

void plan_add_n(PlanBuilder builder, const Tensors& tensors, const Tensor& out) {
  if (tensors.empty()) refuse("tensors has 0 members; it must have at least 1");
  Dims shape;
  for (const Tensor& tensor : tensors) {
    require_dtype(tensor, kBoolType | kCommonIntegers | kFloats);
    require_same_dtype(out, tensor);
    const std::optional<Dims> joint = broadcast_shapes(shape, tensor.shape());
    if (!joint) {
      refuse("tensors has a member of shape {}; it must broadcast with those before it, {}",
             to_string(tensor.shape()), to_string(shape));
    }
    shape = *joint;
  }
  require_shape(out, shape, "the members' broadcast shape");
  View total = broadcast(tensors[0], shape);
  if (tensors.size() == 1) {
    builder.add(Copy{}, out, total);
    return;
  }
  const DType dtype = computed(out.dtype);
  const View running = tensors.size() > 2 ? builder.empty(dtype, shape) : View(out);
  for (size_t i = 1; i < tensors.size(); ++i) {
    builder.add(Map{Formula::kAdd, dtype}, i + 1 == tensors.size() ? out : running, total,
                broadcast(tensors[i], shape));
    total = running;
  }
}

}  // namespace foothill::ops
