#pragma once

#include <filesystem>

#include "plan/observer.h"

namespace foothill::trace {

// An observer that writes a trace. It is never destroyed.
class Recorder : public Observer {
 public:
  // Throws if the file cannot be written.
  virtual void open(const std::filesystem::path& path) = 0;
  // Writes the work that has finished, and forgets the rest.
  virtual void close() = 0;
};

// With `is_of_whole_run`, it names Python lines, and prints a summary at exit.
Recorder& make_recorder(DeviceKind device, Backend& backend, bool is_of_whole_run);

}  // namespace foothill::trace
