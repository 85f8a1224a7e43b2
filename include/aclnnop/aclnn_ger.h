/* The outer product of two vectors. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_GER_H_
#define FOOTHILL_ACLNNOP_ACLNN_GER_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i, j] = self[i] * vec2[j] */
ACL_FUNC_VISIBILITY aclnnStatus aclnnGerGetWorkspaceSize(const aclTensor* self,
                                                         const aclTensor* vec2, aclTensor* out,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnGer(void* workspace, uint64_t workspaceSize,
                                         aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
