/* Interleaves groups of channels. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_CHANNEL_SHUFFLE_H_
#define FOOTHILL_ACLNNOP_ACLNN_CHANNEL_SHUFFLE_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Dimension 1 is taken as [groups, channels / groups], and transposed. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnChannelShuffleGetWorkspaceSize(const aclTensor* self,
                                                                    int64_t groups, aclTensor* out,
                                                                    uint64_t* workspaceSize,
                                                                    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnChannelShuffle(void* workspace, uint64_t workspaceSize,
                                                    aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
