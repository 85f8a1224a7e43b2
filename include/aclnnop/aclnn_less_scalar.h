/* Compares a tensor with a scalar that was the left operand. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_LESS_SCALAR_H_
#define FOOTHILL_ACLNNOP_ACLNN_LESS_SCALAR_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = self <= other, despite the name: torch-npu calls it for `other >= self`. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnLessScalarGetWorkspaceSize(const aclTensor* self,
                                                                const aclScalar* other,
                                                                aclTensor* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnLessScalar(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
