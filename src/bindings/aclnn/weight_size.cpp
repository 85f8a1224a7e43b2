// The one function of aclnnop/ that is no operator.
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "base/boundary.h"
#include "bindings/aclnn/call.h"

using namespace foothill;
using ops::refuse;

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* tensorShape, aclDataType dataType,
                                             uint64_t* weightTensorSize) {
  return guarded(__func__, [&] {
    constexpr DTypeSet kAccepted = kFloatsUpTo32 | DTypeSet{DType::kI8};
    uint64_t& result = required("weightTensorSize", weightTensorSize, ACLNN_ERR_PARAM_NULLPTR);
    const Dims shape = aclnn::to_dims("tensorShape", tensorShape);
    if (shape.size() < 2 || shape.size() > kUsualMaxRank) {
      refuse("tensorShape has {} sizes; it must have 2 to {}", shape.size(), kUsualMaxRank);
    }
    const DType dtype = aclnn::to_dtype("dataType", dataType);
    if (!kAccepted.contains(dtype)) {
      refuse("dataType is {}; it must be {}", name(dtype), to_string(kAccepted));
    }
    int64_t bytes = size_of(dtype);
    for (const int64_t size : shape) {
      if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes) || bytes > kMaxSpanBytes) {
        refuse("tensorShape is {}; no size may be negative, and the limit is {} bytes",
               to_string(shape), kMaxSpanBytes);
      }
    }
    result = bytes;
  });
}
