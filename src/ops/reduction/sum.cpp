#include "aclnnop/aclnn_sum.h"
#include "math/formula_list.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

// Each member is a step, and the steps are compared in pairs for overlaps.
constexpr size_t kMostTensors = 1024;

void sum(Plan& plan, const std::vector<Tensor>& tensors, const Tensor& out) {
  if (tensors.empty() || tensors.size() > kMostTensors) {
    refuse("tensors has {} members; it must have 1 to {}", tensors.size(), kMostTensors);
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

}  // namespace

aclnnStatus aclnnSumGetWorkspaceSize(const aclTensorList* tensors, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSum", sum, {workspaceSize, executor}, TensorsIn{"tensors", tensors},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSum)
