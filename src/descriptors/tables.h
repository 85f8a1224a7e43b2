// The live descriptors and executors.
#pragma once

#include <vector>

#include "aclnn/acl_meta.h"
#include "base/handle_table.h"
#include "base/scalar.h"
#include "base/shared.h"
#include "descriptors/executor.h"
#include "descriptors/tensor.h"

namespace foothill {

FOOTHILL_SHARED extern constinit HandleTable<TensorDescriptor, HandleKind::kTensor> tensors;
FOOTHILL_SHARED extern constinit HandleTable<Scalar, HandleKind::kScalar> scalars;
FOOTHILL_SHARED extern constinit HandleTable<std::vector<int64_t>, HandleKind::kIntArray>
    int_arrays;
FOOTHILL_SHARED extern constinit HandleTable<std::vector<float>, HandleKind::kFloatArray>
    float_arrays;
FOOTHILL_SHARED extern constinit HandleTable<std::vector<Bool>, HandleKind::kBoolArray> bool_arrays;
FOOTHILL_SHARED extern constinit HandleTable<std::vector<const aclTensor*>, HandleKind::kTensorList>
    tensor_lists;
FOOTHILL_SHARED extern constinit HandleTable<std::vector<const aclScalar*>, HandleKind::kScalarList>
    scalar_lists;
FOOTHILL_SHARED extern constinit HandleTable<Executor, HandleKind::kExecutor> executors;

// Looks up an argument of an aclnn function.
template <class T, HandleKind Kind>
T& find(HandleTable<T, Kind>& table, const char* argument, const void* handle) {
  return table.at(handle, argument,
                  handle == nullptr ? ACLNN_ERR_PARAM_NULLPTR : ACLNN_ERR_PARAM_INVALID);
}

}  // namespace foothill
