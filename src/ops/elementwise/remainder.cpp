#include "aclnnop/aclnn_remainder.h"
#include "math/formula_list.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

// Unlike Elementwise, this rounds the operands to a promoted type of 16 bits, as PyTorch does.
void plan_remainder(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& out) {
  constexpr DTypeSet kComputable = kIndexTypes | kFloats;
  const DType dtype = promoted_dtype(self, other);
  if (!kComputable.contains(dtype)) {
    refuse("{} ({}) and {} ({}) promote to dtype {}; that must be {}", self.name, name(self.dtype),
           other.name, name(other.dtype), name(dtype), to_string(kComputable));
  }
  // In place, only the promoted type is limited.
  if (&out != &self) require_dtype(out, kCommonIntegers | kFloats | kComplexTypes);
  require_castable(dtype, out);
  require_broadcast_shape(out, self, other);
  for (View& input : plan.add(Map{Formula::kRemainder, dtype}, out, self, other).inputs) {
    input.layout.broadcast_to(out.shape());
    if (input.storage != View::Storage::kConstant) continue;
    input.constant = input.constant.to(dtype);
    input.dtype = dtype;
  }
}

}  // namespace

aclnnStatus aclnnRemainderTensorTensorGetWorkspaceSize(const aclTensor* self,
                                                       const aclTensor* other, aclTensor* out,
                                                       uint64_t* workspaceSize,
                                                       aclOpExecutor** executor) {
  return prepare("aclnnRemainderTensorTensor", plan_remainder, {workspaceSize, executor},
                 In{"self", self}, In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRemainderTensorTensor)

aclnnStatus aclnnRemainderTensorScalarGetWorkspaceSize(const aclTensor* self,
                                                       const aclScalar* other, aclTensor* out,
                                                       uint64_t* workspaceSize,
                                                       aclOpExecutor** executor) {
  return prepare("aclnnRemainderTensorScalar", plan_remainder, {workspaceSize, executor},
                 In{"self", self}, ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRemainderTensorScalar)

aclnnStatus aclnnRemainderScalarTensorGetWorkspaceSize(const aclScalar* self,
                                                       const aclTensor* other, aclTensor* out,
                                                       uint64_t* workspaceSize,
                                                       aclOpExecutor** executor) {
  return prepare("aclnnRemainderScalarTensor", plan_remainder, {workspaceSize, executor},
                 ScalarIn{"self", self}, In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRemainderScalarTensor)

aclnnStatus aclnnInplaceRemainderTensorTensorGetWorkspaceSize(aclTensor* selfRef,
                                                              const aclTensor* other,
                                                              uint64_t* workspaceSize,
                                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceRemainderTensorTensor", in_place(plan_remainder),
                 {workspaceSize, executor}, InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceRemainderTensorTensor)

aclnnStatus aclnnInplaceRemainderTensorScalarGetWorkspaceSize(aclTensor* selfRef,
                                                              const aclScalar* other,
                                                              uint64_t* workspaceSize,
                                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceRemainderTensorScalar", in_place(plan_remainder),
                 {workspaceSize, executor}, InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceRemainderTensorScalar)
