/* The stages of a batch norm whose batch is spread over devices. input is [N, C, ...]. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_SYNC_BATCH_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_SYNC_BATCH_NORM_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each channel's mean and 1 / sqrt(variance + eps). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormStatsGetWorkspaceSize(const aclTensor* input,
                                                                    double eps, aclTensor* meanOut,
                                                                    aclTensor* invstdOut,
                                                                    uint64_t* workspaceSize,
                                                                    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormStats(void* workspace, uint64_t workspaceSize,
                                                    aclOpExecutor* executor, aclrtStream stream);

/* Joins the statistics [P, C] of P parts, which have counts [P] elements in each channel. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormGatherStatsWithCountsGetWorkspaceSize(
    const aclTensor* input, const aclTensor* mean, const aclTensor* invstd,
    aclTensor* runningMeanRefOptional, aclTensor* runningVarRefOptional, double momentum,
    double eps, const aclTensor* counts, aclTensor* meanOut, aclTensor* invstdOut,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormGatherStatsWithCounts(void* workspace,
                                                                    uint64_t workspaceSize,
                                                                    aclOpExecutor* executor,
                                                                    aclrtStream stream);

/* out = (input - mean) * invstd * weight + bias. eps is not used. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormElemtGetWorkspaceSize(
    const aclTensor* input, const aclTensor* weightOptional, const aclTensor* biasOptional,
    const aclTensor* mean, const aclTensor* invstd, double eps, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormElemt(void* workspace, uint64_t workspaceSize,
                                                    aclOpExecutor* executor, aclrtStream stream);

/* inputG asks for each channel's sums of gradOutput and of gradOutput * (input - mean). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormReduceBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* mean,
    const aclTensor* invstd, const aclTensor* weightOptional, bool inputG, bool weightG, bool biasG,
    aclTensor* sumDyOutOptional, aclTensor* sumDyXmuOutOptional, aclTensor* gradWeightOutOptional,
    aclTensor* gradBiasOutOptional, uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormReduceBackward(void* workspace,
                                                             uint64_t workspaceSize,
                                                             aclOpExecutor* executor,
                                                             aclrtStream stream);

/* The gradient of input, from those sums over all parts. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormElemtBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* mean,
    const aclTensor* invstd, const aclTensor* weightOptional, const aclTensor* sumDy,
    const aclTensor* sumDyXmu, const aclTensor* counts, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBatchNormElemtBackward(void* workspace, uint64_t workspaceSize,
                                                            aclOpExecutor* executor,
                                                            aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
