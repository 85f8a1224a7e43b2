// The operator interface that came before aclnn. Clients fall back to it for what Foothill lacks,
// so its main work is to say which operator that is.
#include <array>
#include <mutex>
#include <string>
#include <string_view>

#include "acl/acl.h"
#include "acl/acl_op_compiler.h"
#include "base/boundary.h"
#include "base/dtype.h"
#include "base/handle_table.h"
#include "base/layout.h"

using namespace foothill;

namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

struct LegacyTensor {
  int dtype;
  int format;
  Dims shape;
  int stored_format = format;
  Dims stored_shape = shape;
};

struct DataBuffer {
  void* data;
  size_t size;
};

struct Attributes {};

constinit HandleTable<LegacyTensor, HandleKind::kLegacyTensor> legacy_tensors;
constinit HandleTable<DataBuffer, HandleKind::kDataBuffer> data_buffers;
constinit HandleTable<Attributes, HandleKind::kAttributes> attributes;

LegacyTensor& tensor_of(const aclTensorDesc* desc) {
  return legacy_tensors.at(desc, "desc", kInvalid);
}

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

bool is_row_major(int format) {
  return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW ||
         format == ACL_FORMAT_NCL;
}

size_t stored_bytes(const LegacyTensor& tensor) {
  size_t bytes = aclDataTypeSize(std::bit_cast<aclDataType>(tensor.dtype));
  for (const int64_t size : tensor.stored_shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) {
      fail(kInvalid, "a tensor has shape {}; no size may be negative or overflow",
           to_string(tensor.stored_shape));
    }
  }
  return bytes;
}

template <class... Parameters, class... Args>
void call_entry_point(aclError (*function)(Parameters...), const Args&... args) {
  const InCall holds_no_lock(false);
  const aclError status = function(args...);
  if (status != ACL_SUCCESS) fail(status, "{}", aclGetRecentErrMsg());
}

void queue_identity(const LegacyTensor& from, const DataBuffer& source, const LegacyTensor& to,
                    const DataBuffer& target, aclrtStream stream) {
  if (from.stored_format != to.stored_format &&
      !(is_row_major(from.stored_format) && is_row_major(to.stored_format))) {
    fail(ACL_ERROR_FEATURE_UNSUPPORTED,
         "Foothill lacks the conversion from format {} to {}; keep tensors in plain formats",
         from.stored_format, to.stored_format);
  }
  const size_t bytes = stored_bytes(from);
  if (from.dtype != to.dtype || bytes != stored_bytes(to) || bytes > source.size) {
    fail(
        kInvalid,
        "Identity is given dtype {} and shape {} in {} bytes, for dtype {} and shape {}; they must "
        "agree",
        from.dtype, to_string(from.stored_shape), source.size, to.dtype,
        to_string(to.stored_shape));
  }
  call_entry_point(aclrtMemcpyAsync, target.data, target.size, source.data, bytes,
                   ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
}

struct Side {
  int count;
  const aclTensorDesc* const* descriptions;
  const aclDataBuffer* const* buffers;

  const LegacyTensor& tensor() const { return tensor_of(required("a list", descriptions)); }
  const DataBuffer& buffer() const {
    return data_buffers.at(required("a list", buffers), "dataBuffer", kInvalid);
  }
};

void queue_operator(const char* type, Side in, Side out, aclrtStream stream) {
  if (std::string_view(&required("opType", type)) != "Identity") {
    fail(
        ACL_ERROR_OP_NOT_FOUND,
        "Foothill lacks the legacy operator {}. A framework asks for one when an aclnn operator is "
        "missing (`foothill ops` lists those that exist), or when JIT compilation or private "
        "formats are switched on",
        foothill::quoted(type));
  }
  if (in.count != 1 || out.count != 1) {
    fail(kInvalid, "Identity is given {} inputs and {} outputs; pass one of each", in.count,
         out.count);
  }
  queue_identity(in.tensor(), in.buffer(), out.tensor(), out.buffer(), stream);
}

constinit ForkSafe<std::mutex> options_mutex;

// Under the lock.
std::string& compile_option(const aclCompileOpt& opt) {
  static auto& options = *[] {
    auto* defaults = new std::array<std::string, ACL_OP_DEBUG_OPTION + 1>;
    (*defaults)[ACL_OP_JIT_COMPILE] = "disable";
    return defaults;
  }();
  const int number = enum_value(opt);
  if (number < 0 || number > ACL_OP_DEBUG_OPTION) {
    fail(kInvalid, "opt is {}; pass an aclCompileOpt", number);
  }
  return options[number];
}

}  // namespace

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

aclError aclopCompileAndExecute(const char* opType, int numInputs,
                                const aclTensorDesc* const* inputDesc,
                                const aclDataBuffer* const* inputs, int numOutputs,
                                const aclTensorDesc* const* outputDesc,
                                aclDataBuffer* const* outputs, const aclopAttr* /*attr*/,
                                aclopEngineType /*engineType*/, aclopCompileType /*compileFlag*/,
                                const char* /*opPath*/, aclrtStream stream) {
  return guarded(__func__, [&] {
    queue_operator(opType, {numInputs, inputDesc, inputs}, {numOutputs, outputDesc, outputs},
                   stream);
  });
}

aclError aclopCompileAndExecuteV2(const char* opType, int numInputs, aclTensorDesc** inputDesc,
                                  aclDataBuffer** inputs, int numOutputs,
                                  aclTensorDesc** outputDesc, aclDataBuffer** outputs,
                                  aclopAttr* /*attr*/, aclopEngineType /*engineType*/,
                                  aclopCompileType /*compileFlag*/, const char* /*opPath*/,
                                  aclrtStream stream) {
  return guarded(__func__, [&] {
    queue_operator(opType, {numInputs, inputDesc, inputs}, {numOutputs, outputDesc, outputs},
                   stream);
    call_entry_point(aclrtSynchronizeStream, stream);
  });
}

aclError aclSetCompileopt(aclCompileOpt opt, const char* value) {
  return guarded(__func__, [&] {
    const std::lock_guard lock(options_mutex);
    compile_option(opt) = &required("value", value);
  });
}

size_t aclGetCompileoptSize(aclCompileOpt opt) {
  size_t size = 0;
  guarded(__func__, [&] {
    const std::lock_guard lock(options_mutex);
    size = compile_option(opt).size() + 1;
  });
  return size;
}

aclError aclGetCompileopt(aclCompileOpt opt, char* value, size_t length) {
  return guarded(__func__, [&] {
    const std::lock_guard lock(options_mutex);
    const std::string& text = compile_option(opt);
    if (length <= text.size())
      fail(kInvalid, "length is {}; pass at least {}", length, text.size() + 1);
    std::copy_n(text.c_str(), text.size() + 1, &required("value", value));
  });
}
