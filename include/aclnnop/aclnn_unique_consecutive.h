/* One of each run of equal elements or slices. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_UNIQUE_CONSECUTIVE_H_
#define FOOTHILL_ACLNNOP_ACLNN_UNIQUE_CONSECUTIVE_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With a dim of 1000, self is taken as flat. Once the work is done, aclGetViewShape gives the
 * shapes of out and countsOut, which begin with row-major results of those shapes. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnUniqueConsecutiveGetWorkspaceSize(
    const aclTensor* self, bool returnInverse, bool returnCounts, int64_t dim, aclTensor* out,
    aclTensor* inverseOut, aclTensor* countsOut, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnUniqueConsecutive(void* workspace, uint64_t workspaceSize,
                                                       aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
