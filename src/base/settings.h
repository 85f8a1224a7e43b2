// The environment variables of docs/reference/settings.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/chip.h"
#include "base/function_ref.h"

namespace foothill {

inline constexpr int kMaxThreads = 1024;
inline constexpr int kMaxDevices = 64;

enum class DeviceKind : uint8_t { kCpu, kCuda };

struct DeviceList {
  int installed;
  std::vector<int> visible;  // For each device that the program sees, its number in the machine.
};

// Paths are empty if unset.
struct CheckSettings {
  bool enabled = false;
  bool strict = false;
  bool workspace = false;
  bool nan = false;
  bool all_frames = false;
  std::string suppressions;
  std::string json;
  std::string ledger;
};

struct Settings {
  DeviceKind device_kind = DeviceKind::kCpu;
  int threads = 1;
  std::optional<int> device_count;
  std::vector<int64_t> wanted_devices;  // Empty for all.
  std::optional<Chip> chip;             // The one whose limits are enforced.
  std::optional<int64_t> device_memory;
  std::string simd;  // Empty for the best. The CPU back end knows the names.
  CheckSettings check;
  std::string trace;  // A path, or empty.

  // The chip that Foothill reports itself to be.
  const Chip& presented_chip() const;

  // For a back end that has `found` devices of its own.
  DeviceList devices(int found) const;
};

// `lookup` is like getenv. Throws if a value makes no sense.
Settings parse_settings(FunctionRef<const char*(const char*)> lookup);

// The process's settings, read at the first call that succeeds.
const Settings& settings();

}  // namespace foothill
