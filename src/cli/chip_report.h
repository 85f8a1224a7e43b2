// Reads the report that chip_probe.cpp writes. docs/reference/chips.md has its format.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/dtype.h"

namespace foothill::cli {

struct ChipReport {
  struct Trial {
    DType dtype;  // The one that was tried.
    std::vector<std::pair<std::string, DType>> arguments;
    bool worked;
  };

  std::string soc_name;
  std::map<std::string, std::vector<Trial>> operators;  // One that is absent has no trials.
};

// Throws a Failure that names the line which cannot be understood.
ChipReport read_chip_report(const std::string& path);

}  // namespace foothill::cli
