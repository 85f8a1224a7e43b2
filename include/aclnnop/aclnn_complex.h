/* Complex numbers from their parts. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_COMPLEX_H_
#define FOOTHILL_ACLNNOP_ACLNN_COMPLEX_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = real + i * imag. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnComplexGetWorkspaceSize(const aclTensor* real,
                                                             const aclTensor* imag, aclTensor* out,
                                                             uint64_t* workspaceSize,
                                                             aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnComplex(void* workspace, uint64_t workspaceSize,
                                             aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
