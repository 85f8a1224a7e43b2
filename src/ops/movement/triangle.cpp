#include "aclnnop/aclnn_tril.h"
#include "aclnnop/aclnn_triu.h"
#include "ops/common/operator.h"
#include "ops/movement/assembly.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

template <bool Upper>
void triangle(Plan& plan, const Tensor& self, int64_t diagonal, const Tensor& out) {
  require_movable(self, out);
  require_rank(self, 2, kUsualMaxRank);
  require_same_shape(out, self);
  plan.add(Triangle{Upper, diagonal}, out, self);
}

}  // namespace

aclnnStatus aclnnTrilGetWorkspaceSize(const aclTensor* self, int64_t diagonal, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTril", triangle<false>, {workspaceSize, executor}, In{"self", self},
                 diagonal, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTril)

aclnnStatus aclnnInplaceTrilGetWorkspaceSize(aclTensor* selfRef, int64_t diagonal,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceTril", in_place(triangle<false>), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, diagonal);
}
FOOTHILL_PHASE_TWO(aclnnInplaceTril)

aclnnStatus aclnnTriuGetWorkspaceSize(const aclTensor* self, int64_t diagonal, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTriu", triangle<true>, {workspaceSize, executor}, In{"self", self}, diagonal,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTriu)

aclnnStatus aclnnInplaceTriuGetWorkspaceSize(aclTensor* selfRef, int64_t diagonal,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceTriu", in_place(triangle<true>), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, diagonal);
}
FOOTHILL_PHASE_TWO(aclnnInplaceTriu)
