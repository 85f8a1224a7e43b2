/* The gradient of aclnnLogit. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_LOGIT_GRAD_H_
#define FOOTHILL_ACLNNOP_ACLNN_LOGIT_GRAD_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = gradOutput * the derivative of aclnnLogit at self. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnLogitGradGetWorkspaceSize(const aclTensor* self,
                                                               const aclTensor* gradOutput,
                                                               double eps, aclTensor* out,
                                                               uint64_t* workspaceSize,
                                                               aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnLogitGrad(void* workspace, uint64_t workspaceSize,
                                               aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
