/* The gradients of a group norm. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_GROUP_NORM_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_GROUP_NORM_BACKWARD_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* mean and rstd come from aclnnGroupNorm. The three flags say which outputs to write. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnGroupNormBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* mean,
    const aclTensor* rstd, const aclTensor* gammaOptional, int64_t N, int64_t C, int64_t HxW,
    int64_t group, const aclBoolArray* outputMask, aclTensor* gradInputOutOptional,
    aclTensor* gradWeightOutOptional, aclTensor* gradBiasOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnGroupNormBackward(void* workspace, uint64_t workspaceSize,
                                                       aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
