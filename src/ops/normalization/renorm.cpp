#include <cmath>

#include "aclnnop/aclnn_renorm.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

void renorm(Plan& plan, const Tensor& self, const Tensor& p, int64_t dim, const Tensor& max_norm,
            const Tensor& out) {
  require_dtype(self, kFloatsUpTo32);
  require_like(out, self);
  const double order = real_value(p);
  if (order != 0 && order != 1 && order != 2 && order != 3)
    refuse("p is {}; it must be 0, 1, 2 or 3", order);
  const double limit = real_value(max_norm);
  if (std::isnan(limit) || limit < 0) refuse("maxNorm is {}; it must be at least 0", limit);
  // The absolute value keeps a limit of -0 from flipping signs.
  plan.add(ScaleSlices{wrap_dim(dim, self), {static_cast<int>(order), std::abs(limit)}}, out, self);
}

}  // namespace

aclnnStatus aclnnRenormGetWorkspaceSize(const aclTensor* self, const aclScalar* p, int64_t dim,
                                        const aclScalar* maxNorm, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRenorm", renorm, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"p", p}, dim, ScalarIn{"maxNorm", maxNorm}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRenorm)

aclnnStatus aclnnInplaceRenormGetWorkspaceSize(aclTensor* selfRef, const aclScalar* p, int64_t dim,
                                               const aclScalar* maxNorm, uint64_t* workspaceSize,
                                               aclOpExecutor** executor) {
  return prepare("aclnnInplaceRenorm", in_place(renorm), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"p", p}, dim, ScalarIn{"maxNorm", maxNorm});
}
FOOTHILL_PHASE_TWO(aclnnInplaceRenorm)
