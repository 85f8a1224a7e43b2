/* Gives each channel of a batch a mean of 0 and a variance of 1. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* input is [N, C, ...]. Training uses the batch's statistics, saves them, and moves the running
 * ones towards them. Otherwise the running ones are used, and only out is written. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormGetWorkspaceSize(
    const aclTensor* input, const aclTensor* weightOptional, const aclTensor* biasOptional,
    aclTensor* runningMeanRefOptional, aclTensor* runningVarRefOptional, bool training,
    double momentum, double eps, aclTensor* out, aclTensor* saveMeanOut, aclTensor* saveInvstdOut,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNorm(void* workspace, uint64_t workspaceSize,
                                               aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
