#include "base/task_queue.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <string_view>

#include "acl/acl.h"
#include "base/error.h"

namespace foothill {
namespace {

constinit std::atomic<bool> has_failure_claimed{false};
constinit std::atomic<bool> has_failed{false};
constinit std::array<char, 1024> first_failure{};

// The wheel survives other failures on that thread: it repeats a failed aclrtMalloc, for one.
bool is_launch(std::string_view function) {
  constexpr std::array kPrefixes{"aclnn",
                                 "aclStft",
                                 "aclRfft",
                                 "aclop",
                                 "Hccl",
                                 "aclrtMemcpyAsync",
                                 "aclrtRecordEvent",
                                 "aclrtResetEvent",
                                 "aclrtStreamWaitEvent"};
  return std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return function.starts_with(prefix); });
}

}  // namespace

bool is_task_queue_thread() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return std::string_view(name.data()) == "acl_thread";
}

void note_failure_for_task_queue(const char* function, const char* message) {
  if (!is_launch(function) || !is_task_queue_thread() || has_failure_claimed.exchange(true)) return;
  std::snprintf(first_failure.data(), first_failure.size(), "%.1023s", message);
  has_failed = true;
}

void require_task_queue_alive() {
  if (!has_failed) return;
  // Not the status of dropped work, which the wheel takes for a stop that it has asked for.
  fail(ACL_ERROR_RT_INTERNAL_ERROR,
       "torch-npu's task queue has dropped all work since a launch failed on it, so tensors are "
       "stale; set TASK_QUEUE_ENABLE=0 to go on after an error. The failure was: {}",
       first_failure.data());
}

}  // namespace foothill
