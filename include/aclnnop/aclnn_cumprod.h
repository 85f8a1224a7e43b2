/* Running products. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_CUMPROD_H_
#define FOOTHILL_ACLNNOP_ACLNN_CUMPROD_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Casts self to dtype, which is out's. Each result is the product up to its own place along dim. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnCumprodGetWorkspaceSize(const aclTensor* self,
                                                             const aclScalar* dim,
                                                             aclDataType dtype, aclTensor* out,
                                                             uint64_t* workspaceSize,
                                                             aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnCumprod(void* workspace, uint64_t workspaceSize,
                                             aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
