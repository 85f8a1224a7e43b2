#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace foothill::check {

// What is not known is empty, or 0.
struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;    // The path of the program or library.
  uintptr_t offset = 0;  // In the module, as addr2line takes it.
};

// One frame, or several where calls were inlined, innermost first. For one thread at a time.
std::vector<Frame> frames_at(uintptr_t address);

}  // namespace foothill::check
