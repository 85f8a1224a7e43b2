/* The largest elements along a dimension, and their positions. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_MAX_DIM_H_
#define FOOTHILL_ACLNNOP_ACLNN_MAX_DIM_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the first NaN, or else the first of equals. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnMaxDimGetWorkspaceSize(const aclTensor* self, int64_t dim,
                                                            bool keepDim, aclTensor* valuesOut,
                                                            aclTensor* indicesOut,
                                                            uint64_t* workspaceSize,
                                                            aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnMaxDim(void* workspace, uint64_t workspaceSize,
                                            aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
