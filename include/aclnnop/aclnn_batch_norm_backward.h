/* The gradients of a batch norm. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_BACKWARD_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Training needs the saved statistics, and inference the running ones. The three flags say which
 * outputs to write. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* weightOptional,
    const aclTensor* runningMeanOptional, const aclTensor* runningVarOptional,
    const aclTensor* saveMeanOptional, const aclTensor* saveInvstdOptional, bool training,
    double eps, const aclBoolArray* outputMask, aclTensor* gradInputOutOptional,
    aclTensor* gradWeightOutOptional, aclTensor* gradBiasOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormBackward(void* workspace, uint64_t workspaceSize,
                                                       aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
