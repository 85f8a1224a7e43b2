/* A stack of LSTM layers over whole sequences. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_LSTM_H_
#define FOOTHILL_ACLNNOP_ACLNN_LSTM_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With train, the optional lists get what the gradient needs: a tensor for each layer and
 * direction, of the input, cell, forget and output gates, of h, of c and of tanh(c). */
ACL_FUNC_VISIBILITY aclnnStatus aclnnLSTMGetWorkspaceSize(
    const aclTensor* input, const aclTensorList* params, const aclTensorList* hx,
    const aclTensor* batchSizesOptional, bool hasBiases, int64_t numLayers, double dropout,
    bool train, bool bidirectional, bool batchFirst, aclTensor* out, aclTensor* hyOut,
    aclTensor* cyOut, aclTensorList* iOutOptional, aclTensorList* jOutOptional,
    aclTensorList* fOutOptional, aclTensorList* oOutOptional, aclTensorList* hOutOptional,
    aclTensorList* cOutOptional, aclTensorList* tanhCOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnLSTM(void* workspace, uint64_t workspaceSize,
                                          aclOpExecutor* executor, aclrtStream stream);

/* An absent gradient counts as zero. reservedOptional is ignored. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnLstmBackwardGetWorkspaceSize(
    const aclTensor* input, const aclTensorList* hx, const aclTensorList* params,
    const aclTensor* gradOutputOptional, const aclTensor* gradHyOptional,
    const aclTensor* gradCyOptional, const aclTensorList* i, const aclTensorList* j,
    const aclTensorList* f, const aclTensorList* o, const aclTensorList* h, const aclTensorList* c,
    const aclTensorList* tanhC, const aclTensor* batchSizesOptional, bool hasBiases,
    int64_t numLayers, double dropout, bool train, bool bidirectional, bool batchFirst,
    const aclBoolArray* reservedOptional, aclTensor* gradInputOut, aclTensor* gradHxOut,
    aclTensor* gradCxOut, aclTensorList* gradParamsOut, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnLstmBackward(void* workspace, uint64_t workspaceSize,
                                                  aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
