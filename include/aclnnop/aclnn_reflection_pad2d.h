/* Pads the last two dimensions with their mirror images, which leave the edge out. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_REFLECTION_PAD2D_H_
#define FOOTHILL_ACLNNOP_ACLNN_REFLECTION_PAD2D_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* padding is (left, right, top, bottom). self has rank 3 or 4. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnReflectionPad2dGetWorkspaceSize(const aclTensor* self,
                                                                     const aclIntArray* padding,
                                                                     aclTensor* out,
                                                                     uint64_t* workspaceSize,
                                                                     aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnReflectionPad2d(void* workspace, uint64_t workspaceSize,
                                                     aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
