// Entry points for a thread's last error, and for the exception callback.
#include "acl/acl.h"
#include "base/boundary.h"
#include "runtime/exception_callback.h"

using namespace foothill;

namespace {

aclError check_level(const char* function, const aclrtLastErrLevel& level) {
  if (enum_value(level) == ACL_RT_THREAD_LEVEL) return ACL_SUCCESS;
  return guarded(function, [&] {
    fail(ACL_ERROR_INVALID_PARAM, "level is {}; pass ACL_RT_THREAD_LEVEL", enum_value(level));
  });
}

uint32_t field_of(const aclrtExceptionInfo* info, uint32_t aclrtExceptionInfo::*field) {
  return is_current_exception(info) ? info->*field : UINT32_MAX;
}

}  // namespace

const char* aclGetRecentErrMsg() { return take_recent_message(); }

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
  const aclError status = check_level(__func__, level);
  return status != ACL_SUCCESS ? status : last_status();
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  const aclError status = check_level(__func__, level);
  return status != ACL_SUCCESS ? status : std::exchange(last_status(), ACL_SUCCESS);
}

aclError aclrtSetExceptionInfoCallback(aclrtExceptionInfoCallback callback) {
  return guarded(__func__, [&] { set_exception_callback(callback); });
}

uint32_t aclrtGetTaskIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return field_of(info, &aclrtExceptionInfo::task);
}

uint32_t aclrtGetStreamIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return field_of(info, &aclrtExceptionInfo::stream);
}

uint32_t aclrtGetThreadIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return field_of(info, &aclrtExceptionInfo::thread);
}

uint32_t aclrtGetDeviceIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return field_of(info, &aclrtExceptionInfo::device);
}

uint32_t aclrtGetErrorCodeFromExceptionInfo(const aclrtExceptionInfo* info) {
  return field_of(info, &aclrtExceptionInfo::status);
}
