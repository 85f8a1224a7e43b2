/* Divides rows by their root mean square. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_RMS_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_RMS_NORM_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Over the last dimensions, which are gamma's: rstdOut = 1 / sqrt(mean(x * x) + epsilon), and
 * yOut = x * rstdOut * gamma. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor* x,
                                                             const aclTensor* gamma, double epsilon,
                                                             aclTensor* yOut, aclTensor* rstdOut,
                                                             uint64_t* workspaceSize,
                                                             aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnRmsNorm(void* workspace, uint64_t workspaceSize,
                                             aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
