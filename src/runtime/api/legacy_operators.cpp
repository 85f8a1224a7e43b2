// The entry points of the legacy operators. Clients link them here, below the operators, so they
// forward to bindings/aclop.
#include <dlfcn.h>

#include "acl/acl.h"
#include "acl/acl_op_compiler.h"
#include "base/boundary.h"
#include "runtime/legacy_descriptors.h"
#include "runtime/plugins.h"

using namespace foothill;

namespace {

struct Side {
  const char* count_name;
  int count;
  const aclTensorDesc* const* descriptions;
  const aclDataBuffer* const* buffers;

  std::vector<LegacyArgument> arguments() const {
    if (count < 0) fail(ACL_ERROR_INVALID_PARAM, "{} is {}; pass at least 0", count_name, count);
    std::vector<LegacyArgument> all;
    all.reserve(count);
    for (int i = 0; i < count; ++i) {
      all.push_back({&tensor_of((&required("a list of descriptions", descriptions))[i]),
                     buffer_of((&required("a list of buffers", buffers))[i])});
    }
    return all;
  }
};

void synchronize(aclrtStream stream) {
  const InCall holds_no_lock(false);
  const aclError status = aclrtSynchronizeStream(stream);
  if (status != ACL_SUCCESS) fail(status, "{}", aclGetRecentErrMsg());
}

RunLegacyOperator* find_binding() {
  void* function = find_in_plugin("libopapi.so", "foothill_run_legacy_operator");
  if (function == nullptr) fail(ACL_ERROR_OP_LOAD_FAILED, "{}", dlerror());
  return reinterpret_cast<RunLegacyOperator*>(function);
}

void execute(const char* type, const Side& in, const Side& out, const aclopAttr* attr,
             aclrtStream stream, bool waits) {
  required("opType", type);
  static RunLegacyOperator* const run = find_binding();
  const Attributes none;
  run({type, in.arguments(), out.arguments(), attr != nullptr ? attributes_of(attr) : none, stream,
       waits ? synchronize : nullptr});
}

}  // namespace

aclError aclopCompileAndExecute(const char* opType, int numInputs,
                                const aclTensorDesc* const* inputDesc,
                                const aclDataBuffer* const* inputs, int numOutputs,
                                const aclTensorDesc* const* outputDesc,
                                aclDataBuffer* const* outputs, const aclopAttr* attr,
                                aclopEngineType /*engineType*/, aclopCompileType /*compileFlag*/,
                                const char* /*opPath*/, aclrtStream stream) {
  return guarded(__func__, [&] {
    execute(opType, {"numInputs", numInputs, inputDesc, inputs},
            {"numOutputs", numOutputs, outputDesc, outputs}, attr, stream, false);
  });
}

aclError aclopCompileAndExecuteV2(const char* opType, int numInputs, aclTensorDesc** inputDesc,
                                  aclDataBuffer** inputs, int numOutputs,
                                  aclTensorDesc** outputDesc, aclDataBuffer** outputs,
                                  aclopAttr* attr, aclopEngineType /*engineType*/,
                                  aclopCompileType /*compileFlag*/, const char* /*opPath*/,
                                  aclrtStream stream) {
  return guarded(__func__, [&] {
    execute(opType, {"numInputs", numInputs, inputDesc, inputs},
            {"numOutputs", numOutputs, outputDesc, outputs}, attr, stream, true);
  });
}
