#include "base/handle_table.h"

namespace foothill {
namespace {

struct KindNames {
  const char* type;
  const char* origin;
  const char* end;
};

// In the order of HandleKind.
constexpr auto kNames = std::to_array<KindNames>({
    {"aclrtContext", "aclrtCreateContext", "destroyed"},
    {"aclrtStream", "aclrtCreateStream", "destroyed"},
    {"aclrtEvent", "aclrtCreateEvent", "destroyed"},
    {"aclTensor", "aclCreateTensor", "destroyed, alone or with its list"},
    {"aclScalar", "aclCreateScalar", "destroyed, alone or with its list"},
    {"aclIntArray", "aclCreateIntArray", "destroyed"},
    {"aclFloatArray", "aclCreateFloatArray", "destroyed"},
    {"aclBoolArray", "aclCreateBoolArray", "destroyed"},
    {"aclTensorList", "aclCreateTensorList", "destroyed"},
    {"aclScalarList", "aclCreateScalarList", "destroyed"},
    {"aclOpExecutor", "the operator's GetWorkspaceSize function",
     "destroyed, or consumed by a launch without aclSetAclOpExecutorRepeatable"},
    {"aclrtDrvMemHandle", "aclrtMallocPhysical", "freed"},
    {"aclmdlRI", "aclmdlRICaptureEnd", "destroyed"},
    {"aclTensorDesc", "aclCreateTensorDesc", "destroyed"},
    {"aclDataBuffer", "aclCreateDataBuffer", "destroyed"},
    {"aclopAttr", "aclopCreateAttr", "destroyed"},
    {"HcclComm", "HcclCommInitRootInfo", "destroyed"},
    {"aclrtTaskGrp", "aclmdlRICaptureTaskGrpEnd", "destroyed with its graph"},
    {"aclprofConfig", "aclprofCreateConfig", "destroyed"},
});

const KindNames* names_of(uintptr_t top_byte) {
  const uintptr_t position = top_byte - static_cast<uintptr_t>(HandleKind::kContext);
  return position < kNames.size() ? &kNames[position] : nullptr;
}

}  // namespace

const char* name(HandleKind kind) { return names_of(static_cast<uintptr_t>(kind))->type; }

void fail_bad_handle(aclError status, const char* argument, const void* handle,
                     HandleKind expected) {
  const KindNames& wanted = *names_of(static_cast<uintptr_t>(expected));
  const KindNames* given = names_of(static_cast<uintptr_t>(kind_of(handle)));
  if (handle == nullptr) {
    fail({Misuse::Kind::kNullHandle}, status, "{} is null; pass an {} from {}", argument,
         wanted.type, wanted.origin);
  }
  if (given == &wanted) {
    fail({Misuse::Kind::kStaleHandle, handle}, status,
         "{} ({}) is an {} that was {}; pass a live one from {}", argument, handle, wanted.type,
         wanted.end, wanted.origin);
  }
  fail({Misuse::Kind::kInvalidHandle, handle}, status, "{} ({}) is {}{}; pass an {} from {}",
       argument, handle, given != nullptr ? "an " : "no handle of this runtime",
       given != nullptr ? given->type : "", wanted.type, wanted.origin);
}

void fail_too_many_handles(HandleKind kind, size_t limit) {
  fail(ACL_ERROR_STORAGE_OVER_LIMIT, "{} handles of type {} are alive, the limit; destroy some",
       limit, name(kind));
}

}  // namespace foothill
