#include "descriptors/tables.h"

namespace foothill {

constinit HandleTable<TensorDescriptor, HandleKind::kTensor> tensors;
constinit HandleTable<Scalar, HandleKind::kScalar> scalars;
constinit HandleTable<std::vector<int64_t>, HandleKind::kIntArray> int_arrays;
constinit HandleTable<std::vector<float>, HandleKind::kFloatArray> float_arrays;
constinit HandleTable<std::vector<Bool>, HandleKind::kBoolArray> bool_arrays;
constinit HandleTable<std::vector<const aclTensor*>, HandleKind::kTensorList> tensor_lists;
constinit HandleTable<std::vector<const aclScalar*>, HandleKind::kScalarList> scalar_lists;
constinit HandleTable<Executor, HandleKind::kExecutor> executors;

}  // namespace foothill
