/* Writes elements at flat indices. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_PUT_H_
#define FOOTHILL_ACLNNOP_ACLNN_PUT_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* selfRef is taken as flat, and selfRef[index[i]] = source[i], or += with accumulate. Negative
 * indices count from the end. */
ACL_FUNC_VISIBILITY aclnnStatus
aclnnInplacePutGetWorkspaceSize(aclTensor* selfRef, const aclTensor* index, const aclTensor* source,
                                bool accumulate, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplacePut(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
