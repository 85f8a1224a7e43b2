// The descriptors, buffers and attributes that legacy operators take.
#include "runtime/legacy_descriptors.h"

#include <algorithm>

#include "acl/acl_op_compiler.h"
#include "base/boundary.h"
#include "base/dtype.h"
#include "base/handle_table.h"

using namespace foothill;

namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

constinit HandleTable<LegacyTensor, HandleKind::kLegacyTensor> legacy_tensors;
constinit HandleTable<DataBuffer, HandleKind::kDataBuffer> data_buffers;
constinit HandleTable<Attributes, HandleKind::kAttributes> attributes;

Dims shape_of(int rank, const int64_t* sizes) {
  if (rank < 0 || rank > int{kMaxRank})
    fail(kInvalid, "numDims is {}; pass 0 to {}", rank, kMaxRank);
  if (rank > 0) required("dims", sizes);
  return Dims(std::span(sizes, rank));
}

template <class Make>
aclError set_attribute(const char* function, aclopAttr* attr, const char* name, const Make& make) {
  return guarded(function, [&] {
    attributes.at(attr, "attr", kInvalid).insert_or_assign(&required("attrName", name), make());
  });
}

template <class Stored, class Given>
void append(std::vector<Scalar>& list, int count, const Given* values) {
  if (count < 0) fail(kInvalid, "numValues is {}; pass at least 0", count);
  if (count > 0) required("values", values);
  for (const Given value : std::span(values, count)) list.push_back(Scalar::of<Stored>(value));
}

template <class Stored, class Given>
aclError set_numbers(const char* function, aclopAttr* attr, const char* name, int count,
                     const Given* values) {
  return set_attribute(function, attr, name, [&] {
    std::vector<Scalar> list;
    append<Stored>(list, count, values);
    return list;
  });
}

// 0 if a size is unknown, or the product overflows.
size_t product_of(const Dims& shape, size_t product) {
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(product, size, &product)) return 0;
  }
  return product;
}

int64_t size_at(const aclTensorDesc* desc, size_t index) {
  const Dims& shape = tensor_of(desc).shape;
  if (index >= shape.size()) fail(kInvalid, "index is {}; pass less than {}", index, shape.size());
  return shape[index];
}

// The value of a getter that has no status.
template <class Result, class Get>
Result answer(const char* function, Result on_failure, const Get& get) {
  guarded(function, [&] { on_failure = get(); });
  return on_failure;
}

}  // namespace

LegacyTensor& foothill::tensor_of(const aclTensorDesc* desc) {
  return legacy_tensors.at(desc, "desc", kInvalid);
}

const DataBuffer& foothill::buffer_of(const aclDataBuffer* buffer) {
  return data_buffers.at(buffer, "dataBuffer", kInvalid);
}

const Attributes& foothill::attributes_of(const aclopAttr* attr) {
  return attributes.at(attr, "attr", kInvalid);
}

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims,
                                   aclFormat format) {
  return guarded_create<aclTensorDesc>(__func__, [&] {
    return legacy_tensors.emplace(
        LegacyTensor{enum_value(dataType), enum_value(format), shape_of(numDims, dims)});
  });
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) {
  if (desc != nullptr) guarded(__func__, [&] { legacy_tensors.erase(desc, "desc", kInvalid); });
}

aclError aclSetTensorFormat(aclTensorDesc* desc, aclFormat format) {
  return guarded(__func__, [&] { tensor_of(desc).stored_format = enum_value(format); });
}

aclError aclSetTensorShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
  return guarded(__func__, [&] { tensor_of(desc).stored_shape = shape_of(numDims, dims); });
}

aclError aclSetTensorStorageFormat(aclTensorDesc* desc, aclFormat format) {
  return guarded(__func__, [&] { tensor_of(desc).stored_format = enum_value(format); });
}

aclError aclSetTensorStorageShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
  return guarded(__func__, [&] { tensor_of(desc).stored_shape = shape_of(numDims, dims); });
}

aclError aclSetTensorOriginFormat(aclTensorDesc* desc, aclFormat format) {
  return guarded(__func__, [&] { tensor_of(desc).format = enum_value(format); });
}

aclError aclSetTensorOriginShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
  return guarded(__func__, [&] { tensor_of(desc).shape = shape_of(numDims, dims); });
}

void aclSetTensorDescName(aclTensorDesc* desc, const char* name) {
  guarded(__func__, [&] { tensor_of(desc).name = name != nullptr ? name : ""; });
}

const char* aclGetTensorDescName(aclTensorDesc* desc) {
  return answer(__func__, "", [&] { return tensor_of(desc).name.c_str(); });
}

aclError aclSetTensorPlaceMent(aclTensorDesc* desc, aclMemType memType) {
  return guarded(__func__, [&] {
    const int type = enum_value(memType);
    if (type < ACL_MEMTYPE_DEVICE || type > ACL_MEMTYPE_HOST_COMPILE_INDEPENDENT) {
      fail(kInvalid, "memType is {}; pass an aclMemType", type);
    }
    tensor_of(desc).is_on_host = type != ACL_MEMTYPE_DEVICE;
  });
}

aclError aclSetTensorConst(aclTensorDesc* desc, void* dataBuffer, size_t length) {
  return guarded(__func__, [&] {
    const auto* bytes = static_cast<const std::byte*>(dataBuffer);
    if (length > 0) required("dataBuffer", bytes);
    tensor_of(desc).constant.emplace(bytes, bytes + length);
  });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return std::bit_cast<aclDataType>(
      answer<int>(__func__, ACL_DT_UNDEFINED, [&] { return tensor_of(desc).dtype; }));
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return std::bit_cast<aclFormat>(
      answer<int>(__func__, ACL_FORMAT_UNDEFINED, [&] { return tensor_of(desc).format; }));
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  return answer<size_t>(__func__, 0, [&] { return tensor_of(desc).shape.size(); });
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  return answer<size_t>(__func__, 0, [&] { return product_of(tensor_of(desc).shape, 1); });
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  return answer<size_t>(__func__, 0, [&] {
    const LegacyTensor& tensor = tensor_of(desc);
    const std::optional<DType> dtype = from_acl(tensor.dtype);
    return product_of(tensor.shape, dtype ? size_of(*dtype) : 0);
  });
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return guarded(__func__, [&] { required("dimSize", dimSize) = size_at(desc, index); });
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
  return answer<int64_t>(__func__, -1, [&] { return size_at(desc, index); });
}

aclError aclGetTensorDescDimRange(const aclTensorDesc* desc, size_t index, size_t dimRangeNum,
                                  int64_t* dimRange) {
  return guarded(__func__, [&] {
    if (dimRangeNum < 2) fail(kInvalid, "dimRangeNum is {}; pass at least 2", dimRangeNum);
    std::fill_n(&required("dimRange", dimRange), 2, size_at(desc, index));
  });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  return guarded_create<aclDataBuffer>(__func__, [&] {
    return data_buffers.emplace(DataBuffer{data, size});
  });
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return guarded(__func__, [&] { data_buffers.erase(dataBuffer, "dataBuffer", kInvalid); });
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
  return guarded(__func__, [&] {
    data_buffers.at(dataBuffer, "dataBuffer", kInvalid) = {data, size};
  });
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return answer<void*>(__func__, nullptr, [&] { return buffer_of(dataBuffer).data; });
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  return answer<size_t>(__func__, 0, [&] { return buffer_of(dataBuffer).size; });
}

uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) {
  return answer<uint32_t>(__func__, 0, [&] {
    const size_t size = buffer_of(dataBuffer).size;
    if (size > UINT32_MAX) fail(kInvalid, "the size is {}; use aclGetDataBufferSizeV2", size);
    return static_cast<uint32_t>(size);
  });
}

aclopAttr* aclopCreateAttr() {
  return guarded_create<aclopAttr>(__func__, [] { return attributes.emplace(); });
}

void aclopDestroyAttr(const aclopAttr* attr) {
  if (attr != nullptr) guarded(__func__, [&] { attributes.erase(attr, "attr", kInvalid); });
}

aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t attrValue) {
  return set_numbers<int64_t>(__func__, attr, attrName, 1, &attrValue);
}

aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t attrValue) {
  return set_numbers<int64_t>(__func__, attr, attrName, 1, &attrValue);
}

aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float attrValue) {
  return set_numbers<double>(__func__, attr, attrName, 1, &attrValue);
}

aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* attrValue) {
  return set_attribute(__func__, attr, attrName,
                       [&] { return std::string(&required("attrValue", attrValue)); });
}

aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType attrValue) {
  const int number = enum_value(attrValue);
  return set_numbers<int64_t>(__func__, attr, attrName, 1, &number);
}

aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int numValues,
                              const uint8_t* values) {
  return set_numbers<int64_t>(__func__, attr, attrName, numValues, values);
}

aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int numValues,
                             const int64_t* values) {
  return set_numbers<int64_t>(__func__, attr, attrName, numValues, values);
}

aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int numValues,
                               const float* values) {
  return set_numbers<double>(__func__, attr, attrName, numValues, values);
}

aclError aclopSetAttrListDataType(aclopAttr* attr, const char* attrName, int numValues,
                                  const aclDataType* values) {
  return set_numbers<int64_t>(__func__, attr, attrName, numValues,
                              reinterpret_cast<const int*>(values));
}

aclError aclopSetAttrListListInt(aclopAttr* attr, const char* attrName, int numLists,
                                 const int* numValues, const int64_t* const* values) {
  return set_attribute(__func__, attr, attrName, [&] {
    std::vector<Scalar> joined;
    for (int i = 0; i < numLists; ++i) {
      append<int64_t>(joined, (&required("numValues", numValues))[i],
                      (&required("values", values))[i]);
    }
    return joined;
  });
}
