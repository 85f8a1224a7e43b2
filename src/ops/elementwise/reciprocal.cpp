#include "aclnnop/aclnn_reciprocal.h"
#include "ops/elementwise/map.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

void reciprocal(Plan& plan, const Tensor& self, const Tensor& out) {
  require_dtype(self, kElementTypes);
  add_unary(plan, {Formula::kReciprocal, floating_dtype(self, out)}, self, out);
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
