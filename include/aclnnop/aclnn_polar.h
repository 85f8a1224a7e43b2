/* Complex numbers from polar coordinates. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_POLAR_H_
#define FOOTHILL_ACLNNOP_ACLNN_POLAR_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = abs * exp(i * angle). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnPolarGetWorkspaceSize(const aclTensor* abs,
                                                           const aclTensor* angle, aclTensor* out,
                                                           uint64_t* workspaceSize,
                                                           aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnPolar(void* workspace, uint64_t workspaceSize,
                                           aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
