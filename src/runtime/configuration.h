// The JSON file that aclInit may be given.
#pragma once

#include <optional>

namespace foothill {

struct Configuration {
  std::optional<int> default_device;
};

// A null or empty path gives the defaults. Keys that Foothill has no use for are ignored.
Configuration read_configuration(const char* path);

}  // namespace foothill
