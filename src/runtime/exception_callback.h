// The program's function that is told of each fault of queued work.
#pragma once

#include "acl/acl_rt.h"
#include "plan/observer.h"

struct rtExceptionInfo {
  uint32_t task;
  uint32_t stream;
  uint32_t thread;
  uint32_t device;
  uint32_t status;
};

namespace foothill {

void set_exception_callback(aclrtExceptionInfoCallback callback);

// Call it with no lock held.
void raise_exception(const StreamInfo& stream, const Error& fault);

// Whether this thread's callback is running with that argument.
bool is_current_exception(const aclrtExceptionInfo* info);

}  // namespace foothill
