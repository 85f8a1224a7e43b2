// torch-npu does not load without these. They register, launch and profile kernels that were
// compiled for an NPU, which Foothill cannot run, so their arguments are never looked at.
#include "acl/acl.h"
#include "base/boundary.h"

namespace {

aclError refuse(const char* function) {
  return foothill::guarded(function, [] {
    foothill::fail(ACL_ERROR_FEATURE_UNSUPPORTED,
                   "Foothill cannot run kernels that are compiled for an NPU; use eager mode");
  });
}

}  // namespace

extern "C" {
ACL_FUNC_VISIBILITY aclError rtDevBinaryRegister() { return refuse(__func__); }
ACL_FUNC_VISIBILITY aclError rtFunctionRegister() { return refuse(__func__); }
ACL_FUNC_VISIBILITY aclError rtKernelLaunch() { return refuse(__func__); }
ACL_FUNC_VISIBILITY aclError MsprofReportApi() { return refuse(__func__); }
ACL_FUNC_VISIBILITY aclError MsprofReportCompactInfo() { return refuse(__func__); }
// These two have no status. Their results go only into the reports above.
ACL_FUNC_VISIBILITY uint64_t MsprofGetHashId() { return 0; }
ACL_FUNC_VISIBILITY uint64_t MsprofSysCycleTime() { return 0; }
}
