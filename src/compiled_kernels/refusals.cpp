// torch-npu binds these when it loads, and does not load without them. Each refuses by name, so its
// arguments are never looked at.
#include "acl/acl.h"
#include "base/boundary.h"

namespace {

constexpr const char* kCompiledKernels =
    "Foothill cannot run kernels that are compiled for an NPU; use eager mode";
constexpr const char* kProfiler =
    "Foothill cannot profile kernels that are compiled for an NPU; use eager mode";

aclError refuse(const char* function, const char* cause) {
  return foothill::guarded(function,
                           [&] { foothill::fail(ACL_ERROR_FEATURE_UNSUPPORTED, "{}", cause); });
}

}  // namespace

#define REFUSED(Name, cause) \
  extern "C" ACL_FUNC_VISIBILITY aclError Name() { return refuse(#Name, cause); }

REFUSED(aclrtBinaryGetFunction, kCompiledKernels)
REFUSED(aclrtBinaryLoadFromData, kCompiledKernels)
REFUSED(aclrtGetFunctionAddr, kCompiledKernels)
REFUSED(rtDevBinaryRegister, kCompiledKernels)
REFUSED(rtFunctionRegister, kCompiledKernels)
REFUSED(rtGetC2cCtrlAddr, kCompiledKernels)
REFUSED(rtKernelLaunch, kCompiledKernels)

REFUSED(MsprofRegisterCallback, kProfiler)
REFUSED(MsprofReportAdditionalInfo, kProfiler)
REFUSED(MsprofReportApi, kProfiler)
REFUSED(MsprofReportCompactInfo, kProfiler)

// These two have no status. Their results go only into the profiler's reports.
extern "C" ACL_FUNC_VISIBILITY uint64_t MsprofGetHashId() { return 0; }
extern "C" ACL_FUNC_VISIBILITY uint64_t MsprofSysCycleTime() { return 0; }
