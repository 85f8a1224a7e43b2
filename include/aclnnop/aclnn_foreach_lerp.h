/* aclnnLerp on lists of tensors. out may be x1. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_FOREACH_LERP_H_
#define FOOTHILL_ACLNNOP_ACLNN_FOREACH_LERP_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = x1[i] + weight * (x2[i] - x1[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLerpScalarGetWorkspaceSize(
    const aclTensorList* x1, const aclTensorList* x2, const aclScalar* weight,
    const aclTensorList* out, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLerpScalar(void* workspace, uint64_t workspaceSize,
                                                       aclOpExecutor* executor, aclrtStream stream);

/* out[i] = x1[i] + weight[i] * (x2[i] - x1[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLerpListGetWorkspaceSize(
    const aclTensorList* x1, const aclTensorList* x2, const aclTensorList* weight,
    const aclTensorList* out, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLerpList(void* workspace, uint64_t workspaceSize,
                                                     aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
