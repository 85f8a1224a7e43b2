#include "aclnnop/aclnn_reciprocal.h"
#include "math/formula_list.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

// So that the result is rounded only once. Unlike Elementwise, this reaches the 16-bit kernels.
DType computing_dtype(const Tensor& self, const Tensor& out) {
  if (category(self.dtype) < Category::kFloat) return DType::kF32;
  return self.dtype == out.dtype ? self.dtype : computed(self.dtype);
}

void reciprocal(Plan& plan, const Tensor& self, const Tensor& out) {
  require_dtype(self, kElementTypes);
  const DType dtype = computing_dtype(self, out);
  require_castable(dtype, out);
  require_same_shape(out, self);
  plan.add(Map{Formula::kReciprocal, dtype}, out, self);
}

void reciprocal_in_place(Plan& plan, const Tensor& self) {
  require_dtype(self, kFloatsUpTo32);
  reciprocal(plan, self, self);
}

}  // namespace

aclnnStatus aclnnReciprocalGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnReciprocal", reciprocal, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnReciprocal)

aclnnStatus aclnnInplaceReciprocalGetWorkspaceSize(const aclTensor* selfRef,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnInplaceReciprocal", reciprocal_in_place, {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceReciprocal)
