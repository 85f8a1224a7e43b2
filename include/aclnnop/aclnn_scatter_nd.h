/* Replaces slices that tuples of indices name. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_SCATTER_ND_H_
#define FOOTHILL_ACLNNOP_ACLNN_SCATTER_ND_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = data, then out[indices[i][0], ..., indices[i][k - 1]] = updates[i], in order. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnScatterNdGetWorkspaceSize(
    const aclTensor* data, const aclTensor* indices, const aclTensor* updates, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnScatterNd(void* workspace, uint64_t workspaceSize,
                                               aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
