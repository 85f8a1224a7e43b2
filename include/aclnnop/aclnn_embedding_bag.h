/* Reduces groups of rows of an embedding table. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_EMBEDDING_BAG_H_
#define FOOTHILL_ACLNNOP_ACLNN_EMBEDDING_BAG_H_

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bag b holds the rows that indices names from offsets[b] on. mode is 0 (sum), 1 (mean) or 2
 * (max). An output of indices whose shape is [0] is left out, but for the maxima of mode 2. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnEmbeddingBagGetWorkspaceSize(
    const aclTensor* weight, const aclTensor* indices, const aclTensor* offsets,
    bool scaleGradByFreq, int64_t mode, bool sparse, const aclTensor* perSampleWeightsOptional,
    bool includeLastOffset, int64_t paddingIdx, aclTensor* out, aclTensor* offset2bagOut,
    aclTensor* bagSizeOut, aclTensor* maxIndicesOut, uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnEmbeddingBag(void* workspace, uint64_t workspaceSize,
                                                  aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
