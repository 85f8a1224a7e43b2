// PyTorch and torch-npu in a Python environment. The package python/foothill does the work, in that
// environment's own interpreter.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace foothill::cli {

struct PythonReport {
  std::vector<std::pair<std::string, std::string>> facts;  // Labels and texts.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
};

// An empty `python` stands for the default one. With `tries_it`, a small program runs on torch-npu.
PythonReport examine_python(const std::string& python, bool tries_it);

}  // namespace foothill::cli
