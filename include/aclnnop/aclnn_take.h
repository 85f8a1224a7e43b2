/* Reads a tensor as if it were flat. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_TAKE_H_
#define FOOTHILL_ACLNNOP_ACLNN_TAKE_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = the element of self at row-major position index[i]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnTakeGetWorkspaceSize(const aclTensor* self,
                                                          const aclTensor* index, aclTensor* out,
                                                          uint64_t* workspaceSize,
                                                          aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnTake(void* workspace, uint64_t workspaceSize,
                                          aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
