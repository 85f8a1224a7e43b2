/* A function of each tensor of a list. out may be x. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_FOREACH_UNARY_H_
#define FOOTHILL_ACLNNOP_ACLNN_FOREACH_UNARY_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = abs(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAbsGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAbs(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = acos(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAcosGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAcos(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = asin(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAsinGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAsin(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = atan(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAtanGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachAtan(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = cos(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachCosGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachCos(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = cosh(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachCoshGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachCosh(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = erf(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachErfGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachErf(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = erfc(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachErfcGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachErfc(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = exp(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachExpGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachExp(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = expm1(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachExpm1GetWorkspaceSize(const aclTensorList* x,
                                                                  const aclTensorList* out,
                                                                  uint64_t* workspaceSize,
                                                                  aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachExpm1(void* workspace, uint64_t workspaceSize,
                                                  aclOpExecutor* executor, aclrtStream stream);

/* out[i] = log(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLogGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLog(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = log10(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLog10GetWorkspaceSize(const aclTensorList* x,
                                                                  const aclTensorList* out,
                                                                  uint64_t* workspaceSize,
                                                                  aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLog10(void* workspace, uint64_t workspaceSize,
                                                  aclOpExecutor* executor, aclrtStream stream);

/* out[i] = log1p(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLog1pGetWorkspaceSize(const aclTensorList* x,
                                                                  const aclTensorList* out,
                                                                  uint64_t* workspaceSize,
                                                                  aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLog1p(void* workspace, uint64_t workspaceSize,
                                                  aclOpExecutor* executor, aclrtStream stream);

/* out[i] = log2(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLog2GetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachLog2(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = neg(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachNegGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachNeg(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = reciprocal(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachReciprocalGetWorkspaceSize(const aclTensorList* x,
                                                                       const aclTensorList* out,
                                                                       uint64_t* workspaceSize,
                                                                       aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachReciprocal(void* workspace, uint64_t workspaceSize,
                                                       aclOpExecutor* executor, aclrtStream stream);

/* out[i] = sigmoid(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSigmoidGetWorkspaceSize(const aclTensorList* x,
                                                                    const aclTensorList* out,
                                                                    uint64_t* workspaceSize,
                                                                    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSigmoid(void* workspace, uint64_t workspaceSize,
                                                    aclOpExecutor* executor, aclrtStream stream);

/* out[i] = sign(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSignGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSign(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = sin(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSinGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSin(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = sinh(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSinhGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSinh(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = sqrt(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSqrtGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachSqrt(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = tan(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachTanGetWorkspaceSize(const aclTensorList* x,
                                                                const aclTensorList* out,
                                                                uint64_t* workspaceSize,
                                                                aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachTan(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

/* out[i] = tanh(x[i]). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachTanhGetWorkspaceSize(const aclTensorList* x,
                                                                 const aclTensorList* out,
                                                                 uint64_t* workspaceSize,
                                                                 aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachTanh(void* workspace, uint64_t workspaceSize,
                                                 aclOpExecutor* executor, aclrtStream stream);

/* out[i] = x[i], rounded to even (roundMode 1), down (2), up (3) or towards zero (5), or its
 * fraction (7). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachRoundOffNumberV2GetWorkspaceSize(
    const aclTensorList* x, const aclScalar* roundMode, const aclTensorList* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnForeachRoundOffNumberV2(void* workspace,
                                                             uint64_t workspaceSize,
                                                             aclOpExecutor* executor,
                                                             aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
