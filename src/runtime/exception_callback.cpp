#include "runtime/exception_callback.h"
#include "base/threads.h"

#include <unistd.h>

#include <atomic>
#include <utility>

namespace foothill {
namespace {

constinit std::atomic<aclrtExceptionInfoCallback> installed{nullptr};
constinit std::atomic<uint32_t> fault_count{0};
thread_local const aclrtExceptionInfo* current = nullptr;

}  // namespace

void set_exception_callback(aclrtExceptionInfoCallback callback) { installed = callback; }

void raise_exception(const StreamInfo& stream, const Error& fault) {
  const uint32_t number = fault_count++;
  const aclrtExceptionInfoCallback callback = installed;
  if (callback == nullptr) return;
  aclrtExceptionInfo info{number, static_cast<uint32_t>(stream.name),
                          static_cast<uint32_t>(thread_id()), static_cast<uint32_t>(stream.device),
                          static_cast<uint32_t>(fault.status())};
  const aclrtExceptionInfo* outer = std::exchange(current, &info);
  try {
    const InCall programs_code(false);
    callback(&info);
  } catch (const std::exception&) {
    current = outer;  // The fault itself is what the call has to report.
  }
  current = outer;
}

bool is_current_exception(const aclrtExceptionInfo* info) {
  return info != nullptr && info == current;
}

}  // namespace foothill
