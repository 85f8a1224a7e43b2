/* Shifts bits to the right. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_RIGHT_SHIFT_H_
#define FOOTHILL_ACLNNOP_ACLNN_RIGHT_SHIFT_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = self >> other, which keeps the sign. A count that is negative or too large shifts all
 * bits out. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnRightShiftGetWorkspaceSize(const aclTensor* self,
                                                                const aclTensor* other,
                                                                aclTensor* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnRightShift(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
