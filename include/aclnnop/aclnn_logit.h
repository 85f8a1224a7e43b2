/* The inverse of the sigmoid. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_LOGIT_H_
#define FOOTHILL_ACLNNOP_ACLNN_LOGIT_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = log(p / (1 - p)), where p is self, clamped to [eps, 1 - eps] unless eps is negative. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnLogitGetWorkspaceSize(const aclTensor* self, double eps,
                                                           aclTensor* out, uint64_t* workspaceSize,
                                                           aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnLogit(void* workspace, uint64_t workspaceSize,
                                           aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
