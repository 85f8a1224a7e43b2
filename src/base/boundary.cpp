#include "base/boundary.h"

#include <cxxabi.h>

#include <array>
#include <cstdio>
#include <new>

namespace foothill {
namespace {

// Plain arrays: reporting needs no allocation, and works while the thread or the process exits.
using Message = std::array<char, 2048>;
thread_local Message recent_message;
thread_local Message taken_message;

aclError record(const char* function, aclError status, const char* cause) {
  std::snprintf(recent_message.data(), recent_message.size(), "%s: %s", function, cause);
  if (ApiCall* call = current_call()) call->status = status;
  return status;
}

}  // namespace

aclError report_current_exception(const char* function) {
  try {
    throw;
  } catch (const Error& error) {
    if (const ApiCall* call = current_call()) notify(&CallObserver::call_failed, *call, error);
    return record(function, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record(function, ACL_ERROR_BAD_ALLOC, "the host is out of memory");
  } catch (const std::exception& error) {
    return record(function, ACL_ERROR_INTERNAL_ERROR, error.what());
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    throw;  // The thread is being cancelled; swallowing this would abort the process.
#endif
  } catch (...) {
    return record(function, ACL_ERROR_INTERNAL_ERROR, "an unknown exception was thrown");
  }
}

const char* take_recent_message() {
  taken_message = recent_message;
  recent_message[0] = '\0';
  return taken_message.data();
}

}  // namespace foothill
