/* Limits the norm of each slice of a tensor. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_RENORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_RENORM_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Scales each slice along dim whose p-norm exceeds maxNorm down to that norm. p is 0 to 3. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnRenormGetWorkspaceSize(const aclTensor* self,
                                                            const aclScalar* p, int64_t dim,
                                                            const aclScalar* maxNorm,
                                                            aclTensor* out, uint64_t* workspaceSize,
                                                            aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnRenorm(void* workspace, uint64_t workspaceSize,
                                            aclOpExecutor* executor, aclrtStream stream);

/* The same, in place. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceRenormGetWorkspaceSize(aclTensor* selfRef,
                                                                   const aclScalar* p, int64_t dim,
                                                                   const aclScalar* maxNorm,
                                                                   uint64_t* workspaceSize,
                                                                   aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceRenorm(void* workspace, uint64_t workspaceSize,
                                                   aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
