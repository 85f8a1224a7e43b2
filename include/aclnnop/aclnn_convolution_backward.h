/* The gradients of a convolution. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_CONVOLUTION_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_CONVOLUTION_BACKWARD_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* outputMask says which of the three outputs are wanted. The others may be null. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnConvolutionBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* weight,
    const aclIntArray* biasSizesOptional, const aclIntArray* stride, const aclIntArray* padding,
    const aclIntArray* dilation, bool transposed, const aclIntArray* outputPadding, int64_t groups,
    const aclBoolArray* outputMask, int8_t cubeMathType, aclTensor* gradInputOutOptional,
    aclTensor* gradWeightOutOptional, aclTensor* gradBiasOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnConvolutionBackward(void* workspace, uint64_t workspaceSize,
                                                         aclOpExecutor* executor,
                                                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
