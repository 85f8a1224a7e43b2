/* The grid of an affine transformation. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_AFFINE_GRID_H_
#define FOOTHILL_ACLNNOP_ACLNN_AFFINE_GRID_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* size is [N, C, H, W] with theta [N, 2, 3], or [N, C, D, H, W] with theta [N, 3, 4]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnAffineGridGetWorkspaceSize(const aclTensor* theta,
                                                                const aclIntArray* size,
                                                                bool alignCorners, aclTensor* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnAffineGrid(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
