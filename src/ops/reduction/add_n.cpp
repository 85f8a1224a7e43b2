// The elementwise sum of a list of tensors.
#include "math/formula_list.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {
namespace {

// Each member is a step, and the steps are compared in pairs for overlaps.
constexpr size_t kMaxTensors = 1024;

}  // namespace

void plan_add_n(Plan& plan, const Tensors& tensors, const Tensor& out) {
  if (tensors.empty() || tensors.size() > kMaxTensors) {
    refuse("tensors has {} members; it must have 1 to {}", tensors.size(), kMaxTensors);
  }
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
    plan.add(Copy{}, out, total);
    return;
  }
  const DType dtype = computed(out.dtype);
  const View running = tensors.size() > 2 ? plan.temporary(dtype, shape) : View(out);
  for (size_t i = 1; i < tensors.size(); ++i) {
    plan.add(Map{Formula::kAdd, dtype}, i + 1 == tensors.size() ? out : running, total,
             broadcast(tensors[i], shape));
    total = running;
  }
}

}  // namespace foothill::ops
