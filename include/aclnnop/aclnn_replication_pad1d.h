/* Pads the last dimension with copies of the edge. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_REPLICATION_PAD1D_H_
#define FOOTHILL_ACLNNOP_ACLNN_REPLICATION_PAD1D_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* padding is (left, right). self has rank 2 or 3. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnReplicationPad1dGetWorkspaceSize(const aclTensor* self,
                                                                      const aclIntArray* padding,
                                                                      aclTensor* out,
                                                                      uint64_t* workspaceSize,
                                                                      aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnReplicationPad1d(void* workspace, uint64_t workspaceSize,
                                                      aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
