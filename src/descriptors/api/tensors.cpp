// Entry points for tensors and scalars.
#include <algorithm>

#include "aclnn/aclnn_base.h"
#include "base/boundary.h"
#include "descriptors/tables.h"

using namespace foothill;

namespace {

template <class T>
T& output(const char* name, T* pointer) {
  return required(name, pointer, ACLNN_ERR_PARAM_NULLPTR);
}

void hand_over(const Dims& dims, int64_t*& values, uint64_t& count) {
  values = new int64_t[dims.size()];  // Clients release it with delete[].
  std::copy(dims.begin(), dims.end(), values);
  count = dims.size();
}

}  // namespace

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return guarded_create<aclTensor>(__func__, [&] {
    return tensors.emplace(TensorDescription{viewDims, viewDimsNum, enum_value(dataType), stride,
                                             offset, enum_value(format), storageDims,
                                             storageDimsNum, tensorData});
  });
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t* stride, int64_t offset,
                          aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                          void* tensorDataAddr) {
  return guarded(__func__, [&] {
    TensorDescriptor& target = find(tensors, "tensor", tensor);
    target = TensorDescriptor({viewDims, viewDimsNum, enum_value(dataType), stride, offset,
                               enum_value(format), storageDims, storageDimsNum, tensorDataAddr});
  });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  return guarded(__func__, [&] {
    if (tensor != nullptr) tensors.erase(tensor, "tensor", ACLNN_ERR_PARAM_INVALID);
  });
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return guarded(__func__, [&] {
    const TensorDescriptor& descriptor = find(tensors, "tensor", tensor);
    Dims shape = descriptor.layout.shape;
    if (const auto& [dim, size] = descriptor.dynamic; size != nullptr && *size >= 0)
      shape[dim] = *size;
    hand_over(shape, output("viewDims", viewDims), output("viewDimsNum", viewDimsNum));
  });
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims,
                               uint64_t* storageDimsNum) {
  return guarded(__func__, [&] {
    hand_over(find(tensors, "tensor", tensor).storage_shape, output("storageDims", storageDims),
              output("storageDimsNum", storageDimsNum));
  });
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue,
                              uint64_t* stridesNum) {
  return guarded(__func__, [&] {
    hand_over(find(tensors, "tensor", tensor).layout.strides, output("stridesValue", stridesValue),
              output("stridesNum", stridesNum));
  });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
  return guarded(__func__,
                 [&] { find(tensors, "tensor", tensor).data = static_cast<std::byte*>(addr); });
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return guarded(__func__, [&] { output("addr", addr) = find(tensors, "tensor", tensor).data; });
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return guarded(__func__,
                 [&] { output("offset", offset) = find(tensors, "tensor", tensor).offset; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return guarded(__func__, [&] {
    const int value = find(tensors, "tensor", tensor).format;
    std::memcpy(&output("format", format), &value, sizeof value);  // It may be no enumerator.
  });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return guarded(__func__, [&] {
    output("dataType", dataType) = to_acl(find(tensors, "tensor", tensor).dtype);
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return guarded_create<aclScalar>(__func__, [&] {
    required("value", static_cast<const std::byte*>(value), ACLNN_ERR_PARAM_NULLPTR);
    const std::optional<DType> dtype = from_acl(enum_value(dataType));
    if (!dtype || !kElementTypes.contains(*dtype)) {
      fail(ACLNN_ERR_PARAM_INVALID, "dataType is {}; a scalar may be {}",
           dtype ? name(*dtype) : std::to_string(enum_value(dataType)), to_string(kElementTypes));
    }
    return scalars.emplace(*dtype, value);
  });
}

aclnnStatus aclDestroyScalar(const aclScalar* scalar) {
  return guarded(__func__, [&] {
    if (scalar != nullptr) scalars.erase(scalar, "scalar", ACLNN_ERR_PARAM_INVALID);
  });
}
