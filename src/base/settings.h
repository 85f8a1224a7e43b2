// The environment variables of docs/settings.md.
#pragma once

#include <optional>
#include <string>

#include "base/chip.h"
#include "base/function_ref.h"

namespace foothill {

inline constexpr int kMaxThreads = 1024;
inline constexpr int kMaxDevices = 64;

struct Settings {
  int threads = 1;
  int machine_devices = 1;
  int visible_devices = 1;
  std::optional<Chip> chip;
  std::string simd;  // Empty for the best. The CPU back end knows the names.
};

// `lookup` is like getenv. Throws if a value makes no sense.
Settings parse_settings(FunctionRef<const char*(const char*)> lookup);

// The process's settings, read at the first call that succeeds.
const Settings& settings();

}  // namespace foothill
