#include "aclnnop/aclnn_take.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

void take(Plan& plan, const Tensor& self, const Tensor& index, const Tensor& out) {
  require_dtype(self, kElementTypes);
  require_dtype(index, kIndexTypes);
  require_same_dtype(out, self);
  require_same_shape(out, index);
  plan.add(Gather{}, out, self, index);
}

}  // namespace

aclnnStatus aclnnTakeGetWorkspaceSize(const aclTensor* self, const aclTensor* index, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTake", take, {workspaceSize, executor}, In{"self", self, kMaxRank},
                 In{"index", index}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTake)
