#include "base/boundary.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>

#include "base/task_queue.h"

namespace foothill {
namespace {

// Plain arrays: reporting needs no allocation, and works while the thread or the process exits.
using Message = std::array<char, 2048>;
thread_local Message recent_message;
thread_local Message taken_message;
thread_local aclError recent_status = ACL_SUCCESS;

void set_message(const char* function, const char* cause) {
  std::snprintf(recent_message.data(), recent_message.size(), "%s: %s", function, cause);
}

aclError record(const char* function, aclError status, const char* cause) {
  set_message(function, cause);
  recent_status = status;
  if (ApiCall* call = current_call()) call->status = status;
  note_failure_for_task_queue(function, recent_message.data());
  return status;
}

bool only_releases(std::string_view function) {
  constexpr std::array kVerbs{"Free",        "Destroy",     "Release", "Unmap",
                              "UnSubscribe", "ResetDevice", "Finalize"};
  return std::ranges::any_of(
      kVerbs, [&](const char* verb) { return function.find(verb) != std::string_view::npos; });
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

aclError answer_interrupting_call(const char* function) {
  // The end of the process releases everything, and destructors often abort on a failure.
  if (only_releases(function)) return ACL_SUCCESS;
  set_message(function,
              "a signal handler has interrupted another call of the runtime on this thread; let "
              "the handler set a flag, and make this call after it has returned");
  return ACL_ERROR_RT_PARAM_INVALID;
}

aclError& last_status() { return recent_status; }

const char* take_recent_message() {
  taken_message = recent_message;
  recent_message[0] = '\0';
  return taken_message.data();
}

}  // namespace foothill
