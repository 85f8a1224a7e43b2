/* The distances between two sets of points. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_CDIST_H_
#define FOOTHILL_ACLNNOP_ACLNN_CDIST_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[..., i, j] = the p-norm of x1[..., i, :] - x2[..., j, :], in every computeMode. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnCdistGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2,
                                                           float p, int64_t computeMode,
                                                           aclTensor* out, uint64_t* workspaceSize,
                                                           aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnCdist(void* workspace, uint64_t workspaceSize,
                                           aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
