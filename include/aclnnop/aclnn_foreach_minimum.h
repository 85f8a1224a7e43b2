/* aclnnMinimum on lists of tensors. out may be the first list. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_FOREACH_MINIMUM_H_
#define FOOTHILL_ACLNNOP_ACLNN_FOREACH_MINIMUM_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = min(x[i], scalar). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachMinimumScalarV2GetWorkspaceSize(
    const aclTensorList* x, const aclScalar* scalar, const aclTensorList* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachMinimumScalarV2(void* workspace, uint64_t workspaceSize,
                                                            aclOpExecutor* executor,
                                                            aclrtStream stream);

/* out[i] = min(x[i], scalars[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachMinimumScalarListGetWorkspaceSize(
    const aclTensorList* x, const aclScalarList* scalars, const aclTensorList* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachMinimumScalarList(void* workspace,
                                                              uint64_t workspaceSize,
                                                              aclOpExecutor* executor,
                                                              aclrtStream stream);

/* out[i] = min(x1[i], x2[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachMinimumListGetWorkspaceSize(const aclTensorList* x1,
                                                                        const aclTensorList* x2,
                                                                        const aclTensorList* out,
                                                                        uint64_t* workspaceSize,
                                                                        aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachMinimumList(void* workspace, uint64_t workspaceSize,
                                                        aclOpExecutor* executor,
                                                        aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
