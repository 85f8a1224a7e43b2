/* Turns scores into logarithms of probabilities. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_LOGSOFTMAX_H_
#define FOOTHILL_ACLNNOP_ACLNN_LOGSOFTMAX_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* self - log(sum(exp(self))) along dim. A row that is all -inf gives NaN. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnLogSoftmaxGetWorkspaceSize(const aclTensor* self, int64_t dim,
                                                                aclTensor* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnLogSoftmax(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
