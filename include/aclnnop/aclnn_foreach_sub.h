/* aclnnSub on lists of tensors. out may be the first list. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_FOREACH_SUB_H_
#define FOOTHILL_ACLNNOP_ACLNN_FOREACH_SUB_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = x[i] - scalar. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSubScalarV2GetWorkspaceSize(const aclTensorList* x,
                                                                        const aclScalar* scalar,
                                                                        const aclTensorList* out,
                                                                        uint64_t* workspaceSize,
                                                                        aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSubScalarV2(void* workspace, uint64_t workspaceSize,
                                                        aclOpExecutor* executor,
                                                        aclrtStream stream);

/* out[i] = x[i] - scalars[i]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSubScalarListGetWorkspaceSize(
    const aclTensorList* x, const aclScalarList* scalars, const aclTensorList* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSubScalarList(void* workspace, uint64_t workspaceSize,
                                                          aclOpExecutor* executor,
                                                          aclrtStream stream);

/* out[i] = x1[i] - alpha * x2[i]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSubListV2GetWorkspaceSize(
    const aclTensorList* x1, const aclTensorList* x2, const aclScalar* alpha,
    const aclTensorList* out, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSubListV2(void* workspace, uint64_t workspaceSize,
                                                      aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
