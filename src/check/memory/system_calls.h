// The kernel does not signal when a system call meets a guarded page: the call just fails with
// EFAULT. So the program's calls of read, write and their kin are led through the checker.
#pragma once

#include <string_view>

#include "base/layout.h"

namespace foothill::check {

class SystemCallHandler {
 public:
  virtual ~SystemCallHandler() = default;

  // May run in any signal handler. Returns whether the bytes are the checker's; then they have been
  // opened, and end_system_call follows.
  virtual bool begin_system_call(Range bytes, bool is_written, const char* function) = 0;
  virtual void end_system_call(Range bytes) = 0;
};

// Once, before the imports are redirected. Takes the loader's lock.
void listen_to_system_calls(SystemCallHandler& handler);

// What to put in place of an imported function, or null.
void* system_call_interceptor(std::string_view function);

}  // namespace foothill::check
