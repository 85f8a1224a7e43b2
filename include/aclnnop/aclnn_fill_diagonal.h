/* Fills a diagonal. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_FILL_DIAGONAL_H_
#define FOOTHILL_ACLNNOP_ACLNN_FILL_DIAGONAL_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With wrap, the diagonal of a tall matrix begins again after a row that is left out. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceFillDiagonalGetWorkspaceSize(aclTensor* selfRef,
                                                                         const aclScalar* value,
                                                                         bool wrap,
                                                                         uint64_t* workspaceSize,
                                                                         aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceFillDiagonal(void* workspace, uint64_t workspaceSize,
                                                         aclOpExecutor* executor,
                                                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
