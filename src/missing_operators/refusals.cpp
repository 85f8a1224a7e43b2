// When torch-npu finds an operator nowhere, its error suggests a broken installation. This library
// has the last name that it searches, and says what is really wrong.
#include "acl/acl.h"
#include "base/boundary.h"

namespace {

aclError refuse(const char* name) {
  return foothill::guarded(name, [&] {
    foothill::fail({foothill::Misuse::Kind::kMissingOperator, name}, ACL_ERROR_FEATURE_UNSUPPORTED,
                   "Foothill lacks the operator {}; `foothill ops` lists those that it has", name);
  });
}

}  // namespace

// The arguments are never looked at.
#define MISSING(Name)                                                                           \
  extern "C" ACL_FUNC_VISIBILITY aclError Name##GetWorkspaceSize() { return refuse(#Name); }    \
  extern "C" ACL_FUNC_VISIBILITY aclError Name##GetMaxWorkspaceSize() { return refuse(#Name); } \
  extern "C" ACL_FUNC_VISIBILITY aclError Name() { return refuse(#Name); }
#include "names.inc"
