/* A convolution with a group for each channel. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_CONV_DEPTHWISE2D_H_
#define FOOTHILL_ACLNNOP_ACLNN_CONV_DEPTHWISE2D_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* self is [N, C, H, W], and weight [a multiple of C, 1, kernelSize]. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnConvDepthwise2dGetWorkspaceSize(
    const aclTensor* self, const aclTensor* weight, const aclIntArray* kernelSize,
    const aclTensor* biasOptional, const aclIntArray* stride, const aclIntArray* padding,
    const aclIntArray* dilation, aclTensor* out, int8_t cubeMathType, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnConvDepthwise2d(void* workspace, uint64_t workspaceSize,
                                                     aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
