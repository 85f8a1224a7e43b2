#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "python/stacks.h"

namespace foothill::check {

// What is not known is empty, or 0.
struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;    // The path of the program or library.
  uintptr_t offset = 0;  // In the module, as addr2line takes it.
  bool is_python = false;
  python::Owner owner = python::Owner::kUser;  // Always that in a process without Python.
};

// The path of the program or library.
std::string module_of(uintptr_t address);
bool is_foothills(std::string_view module);

// One frame, or several where calls were inlined, innermost first. For one thread at a time.
std::vector<Frame> frames_at(uintptr_t address);

}  // namespace foothill::check
