// The descriptors, buffers and attributes that legacy operators take.
#include "runtime/legacy_descriptors.h"

#include "acl/acl_op_compiler.h"
#include "base/boundary.h"
#include "base/handle_table.h"

using namespace foothill;

namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

struct Attributes {};

constinit HandleTable<LegacyTensor, HandleKind::kLegacyTensor> legacy_tensors;
constinit HandleTable<DataBuffer, HandleKind::kDataBuffer> data_buffers;
constinit HandleTable<Attributes, HandleKind::kAttributes> attributes;

Dims shape_of(int rank, const int64_t* sizes) {
  if (rank < 0 || rank > int{kMaxRank})
    fail(kInvalid, "numDims is {}; pass 0 to {}", rank, kMaxRank);
  if (rank > 0) required("dims", sizes);
  return Dims(std::span(sizes, rank));
}

aclError accept_attribute(const char* function, const aclopAttr* attr, const char* name) {
  return guarded(function, [&] {
    attributes.at(attr, "attr", kInvalid);
    required("attrName", name);
  });
}

}  // namespace

LegacyTensor& foothill::tensor_of(const aclTensorDesc* desc) {
  return legacy_tensors.at(desc, "desc", kInvalid);
}

const DataBuffer& foothill::buffer_of(const aclDataBuffer* buffer) {
  return data_buffers.at(buffer, "dataBuffer", kInvalid);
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

void aclSetTensorDescName(aclTensorDesc* desc, const char* /*name*/) {
  guarded(__func__, [&] { tensor_of(desc); });
}

aclError aclSetTensorPlaceMent(aclTensorDesc* desc, aclMemType /*memType*/) {
  return guarded(__func__, [&] { tensor_of(desc); });
}

aclError aclSetTensorConst(aclTensorDesc* desc, void* /*dataBuffer*/, size_t /*length*/) {
  return guarded(__func__, [&] { tensor_of(desc); });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  int dtype = ACL_DT_UNDEFINED;
  guarded(__func__, [&] { dtype = tensor_of(desc).dtype; });
  return std::bit_cast<aclDataType>(dtype);
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  int format = ACL_FORMAT_UNDEFINED;
  guarded(__func__, [&] { format = tensor_of(desc).format; });
  return std::bit_cast<aclFormat>(format);
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  size_t rank = 0;
  guarded(__func__, [&] { rank = tensor_of(desc).shape.size(); });
  return rank;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return guarded(__func__, [&] {
    const Dims& shape = tensor_of(desc).shape;
    if (index >= shape.size())
      fail(kInvalid, "index is {}; pass less than {}", index, shape.size());
    required("dimSize", dimSize) = shape[index];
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

aclopAttr* aclopCreateAttr() {
  return guarded_create<aclopAttr>(__func__, [] { return attributes.emplace(); });
}

void aclopDestroyAttr(const aclopAttr* attr) {
  if (attr != nullptr) guarded(__func__, [&] { attributes.erase(attr, "attr", kInvalid); });
}

aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t /*attrValue*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t /*attrValue*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float /*attrValue*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* /*attrValue*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType /*attrValue*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int /*numValues*/,
                              const uint8_t* /*values*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int /*numValues*/,
                             const int64_t* /*values*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int /*numValues*/,
                               const float* /*values*/) {
  return accept_attribute(__func__, attr, attrName);
}

aclError aclopSetAttrListListInt(aclopAttr* attr, const char* attrName, int /*numLists*/,
                                 const int* /*numValues*/, const int64_t* const* /*values*/) {
  return accept_attribute(__func__, attr, attrName);
}
