/* Where a tensor is not zero. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_NONZERO_H_
#define FOOTHILL_ACLNNOP_ACLNN_NONZERO_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out is int64 [elements, rank], and gets a row of coordinates for each. Once the work is done,
 * aclGetViewShape of out says how many rows it got. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnNonzeroGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                                             uint64_t* workspaceSize,
                                                             aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnNonzero(void* workspace, uint64_t workspaceSize,
                                             aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
