/* The bitwise OR with a scalar. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_BITWISE_OR_SCALAR_H_
#define FOOTHILL_ACLNNOP_ACLNN_BITWISE_OR_SCALAR_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = self | other. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBitwiseOrScalarGetWorkspaceSize(const aclTensor* self,
                                                                     const aclScalar* other,
                                                                     aclTensor* out,
                                                                     uint64_t* workspaceSize,
                                                                     aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBitwiseOrScalar(void* workspace, uint64_t workspaceSize,
                                                     aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
