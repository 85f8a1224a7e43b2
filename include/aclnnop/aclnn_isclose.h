/* Equality within a tolerance. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_ISCLOSE_H_
#define FOOTHILL_ACLNNOP_ACLNN_ISCLOSE_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = |self - other| <= atol + rtol * |other|. An infinity is close only to itself, and so is
 * NaN with equalNan. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnIsCloseGetWorkspaceSize(
    const aclTensor* self, const aclTensor* other, double rtol, double atol, bool equalNan,
    aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnIsClose(void* workspace, uint64_t workspaceSize,
                                             aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
