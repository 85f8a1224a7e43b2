/* The cross product. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_LINALG_CROSS_H_
#define FOOTHILL_ACLNNOP_ACLNN_LINALG_CROSS_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The vectors lie along dim, whose size is 3. The other dimensions broadcast. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnLinalgCrossGetWorkspaceSize(const aclTensor* self,
                                                                 const aclTensor* other,
                                                                 int64_t dim, aclTensor* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnLinalgCross(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
