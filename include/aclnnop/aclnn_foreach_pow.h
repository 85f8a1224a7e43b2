/* aclnnPowTensorTensor on lists of tensors. out may be the first list. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_FOREACH_POW_H_
#define FOOTHILL_ACLNNOP_ACLNN_FOREACH_POW_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = x[i] ^ scalar. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowScalarV2GetWorkspaceSize(const aclTensorList* x,
                                                                        const aclScalar* scalar,
                                                                        const aclTensorList* out,
                                                                        uint64_t* workspaceSize,
                                                                        aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowScalarV2(void* workspace, uint64_t workspaceSize,
                                                        aclOpExecutor* executor,
                                                        aclrtStream stream);

/* out[i] = x[i] ^ scalars[i]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowScalarListGetWorkspaceSize(
    const aclTensorList* x, const aclScalarList* scalars, const aclTensorList* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowScalarList(void* workspace, uint64_t workspaceSize,
                                                          aclOpExecutor* executor,
                                                          aclrtStream stream);

/* out[i] = x1[i] ^ x2[i]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowListGetWorkspaceSize(const aclTensorList* x1,
                                                                    const aclTensorList* x2,
                                                                    const aclTensorList* out,
                                                                    uint64_t* workspaceSize,
                                                                    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowList(void* workspace, uint64_t workspaceSize,
                                                    aclOpExecutor* executor, aclrtStream stream);

/* out[i] = scalar ^ x[i]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowScalarAndTensorGetWorkspaceSize(
    const aclScalar* scalar, const aclTensorList* x, const aclTensorList* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachPowScalarAndTensor(void* workspace,
                                                               uint64_t workspaceSize,
                                                               aclOpExecutor* executor,
                                                               aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
