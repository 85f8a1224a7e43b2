/* Running maxima, and their positions. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_CUMMAX_H_
#define FOOTHILL_ACLNNOP_ACLNN_CUMMAX_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A NaN is passed on. Of equals, the last one counts. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnCummaxGetWorkspaceSize(const aclTensor* self, int64_t dim,
                                                            aclTensor* valuesOut,
                                                            aclTensor* indicesOut,
                                                            uint64_t* workspaceSize,
                                                            aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnCummax(void* workspace, uint64_t workspaceSize,
                                            aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
