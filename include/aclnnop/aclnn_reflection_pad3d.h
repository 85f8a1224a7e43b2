/* Pads the last three dimensions with their mirror images, which leave the edge out. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_REFLECTION_PAD3D_H_
#define FOOTHILL_ACLNNOP_ACLNN_REFLECTION_PAD3D_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* padding is (left, right, top, bottom, front, back). self has rank 4 or 5. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnReflectionPad3dGetWorkspaceSize(const aclTensor* self,
                                                                     const aclIntArray* padding,
                                                                     aclTensor* out,
                                                                     uint64_t* workspaceSize,
                                                                     aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnReflectionPad3d(void* workspace, uint64_t workspaceSize,
                                                     aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
