/* The gradient of aclnnGlu. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_GLU_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_GLU_BACKWARD_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = the gradient of self. gradOutput has the shape of one half. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnGluBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                                 const aclTensor* self, int64_t dim,
                                                                 aclTensor* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnGluBackward(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
