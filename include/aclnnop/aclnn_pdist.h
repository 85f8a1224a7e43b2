/* The distances within a set of points. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_PDIST_H_
#define FOOTHILL_ACLNNOP_ACLNN_PDIST_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out lists the p-norm of self[i] - self[j] for each i < j, in row-major order. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnPdistGetWorkspaceSize(const aclTensor* self, float p,
                                                           aclTensor* out, uint64_t* workspaceSize,
                                                           aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnPdist(void* workspace, uint64_t workspaceSize,
                                           aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
