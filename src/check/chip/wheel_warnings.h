// torch-npu's warnings are all that shows an operator which it runs on the CPU. It prints them
// itself, so the checker reads each one as the wheel constructs it.
#pragma once

#include <string_view>

namespace foothill::check {

class WarningHandler {
 public:
  virtual ~WarningHandler() = default;

  // On the thread that warns, outside any call of the runtime.
  virtual void warned(std::string_view message) = 0;
};

// Once, before the imports are redirected. Takes the loader's lock.
void listen_to_warnings(WarningHandler& handler);

// What to put in place of an imported function, or null.
void* warning_interceptor(std::string_view function);

}  // namespace foothill::check
