/* The gradient of unfolding one dimension into windows. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_UNFOLD_GRAD_H_
#define FOOTHILL_ACLNNOP_ACLNN_UNFOLD_GRAD_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* inputSizes is out's shape. The elements of a window are gradOutput's last dimension. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnUnfoldGradGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* inputSizes, int64_t dim, int64_t size,
    int64_t step, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnUnfoldGrad(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
