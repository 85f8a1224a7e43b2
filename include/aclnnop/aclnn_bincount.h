/* How often each number occurs. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_BINCOUNT_H_
#define FOOTHILL_ACLNNOP_ACLNN_BINCOUNT_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[n] counts the elements that equal n, or sums their weights. The caller makes out long
 * enough. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnBincountGetWorkspaceSize(const aclTensor* self,
                                                              const aclTensor* weightsOptional,
                                                              int64_t minlength, aclTensor* out,
                                                              uint64_t* workspaceSize,
                                                              aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnBincount(void* workspace, uint64_t workspaceSize,
                                              aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
