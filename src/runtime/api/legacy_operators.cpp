// The operator interface that came before aclnn. Clients fall back to it for what Foothill lacks,
// so its main work is to say which operator that is.
#include <bit>
#include <string_view>

#include "acl/acl.h"
#include "acl/acl_op_compiler.h"
#include "base/boundary.h"
#include "runtime/legacy_descriptors.h"

using namespace foothill;

namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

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
  const DataBuffer& buffer() const { return buffer_of(required("a list", buffers)); }
};

void queue_operator(const char* type, Side in, Side out, aclrtStream stream) {
  if (std::string_view(&required("opType", type)) != "Identity") {
    fail(
        {Misuse::Kind::kMissingOperator, type}, ACL_ERROR_OP_NOT_FOUND,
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

}  // namespace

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
