#pragma once

#include <cstdint>

#include "base/deadline.h"
#include "base/error.h"

namespace foothill {

inline constexpr int32_t kWaitForEver = -1;

inline Deadline deadline_after(int32_t milliseconds) {
  if (milliseconds == kWaitForEver) return kNoDeadline;
  if (milliseconds < 0) {
    fail(ACL_ERROR_INVALID_PARAM,
         "timeout is {}; pass milliseconds from 0 up, or -1 to wait for ever", milliseconds);
  }
  return Clock::now() + std::chrono::milliseconds(milliseconds);
}

}  // namespace foothill
