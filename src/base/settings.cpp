#include "base/settings.h"

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <vector>

#include "base/error.h"
#include "base/host.h"
#include "base/text.h"

namespace foothill {
namespace {

struct Variable {
  const char* name;
  std::string_view value;  // Empty if unset.

  [[noreturn]] void refuse(std::string_view accepted) const {
    fail(ACL_ERROR_INVALID_PARAM, "{} is {}; set it to {}, or unset it", name, quoted(value),
         accepted);
  }
};

std::optional<int> parse_count(const Variable& variable, int most) {
  if (variable.value.empty()) return std::nullopt;
  const auto count = parse_integer(variable.value);
  if (!count || *count < 1 || *count > most) {
    variable.refuse("a whole number from 1 to " + std::to_string(most));
  }
  return static_cast<int>(*count);
}

// Devices are all alike, so only their number matters.
int count_visible_devices(const Variable& variable, int machine_devices) {
  if (variable.value.empty()) return machine_devices;
  std::bitset<kMaxDevices> seen;
  bool ended = false;
  for (const std::string_view entry : split(variable.value, ',')) {
    const auto device = parse_integer(entry);
    if (!device) variable.refuse("device numbers with commas between, such as 0,1");
    ended = ended || *device < 0 || *device >= machine_devices || seen[*device];
    if (!ended) seen.set(*device);
  }
  return static_cast<int>(seen.count());
}

std::optional<Chip> parse_chip(const Variable& variable) {
  if (variable.value.empty()) return std::nullopt;
  if (auto chip = find_chip(variable.value)) return chip;
  std::vector<const char*> families;
  for (size_t i = 0; i < kChipFamilyCount; ++i)
    families.push_back(name(static_cast<ChipFamily>(i)));
  variable.refuse("a family (" + alternatives(families) + ") or a full name such as " +
                  kDefaultSocName);
}

}  // namespace

Settings parse_settings(FunctionRef<const char*(const char*)> lookup) {
  const auto read = [&](const char* name) {
    const char* value = lookup(name);
    return Variable{name, trim(value != nullptr ? value : "")};
  };
  Settings result;
  const auto threads = parse_count(read("FOOTHILL_THREADS"), kMaxThreads);
  result.threads = threads ? *threads : std::min(usable_cpus(), kMaxThreads);
  result.machine_devices = parse_count(read("FOOTHILL_DEVICE_COUNT"), kMaxDevices).value_or(1);
  result.visible_devices =
      count_visible_devices(read("ASCEND_RT_VISIBLE_DEVICES"), result.machine_devices);
  result.chip = parse_chip(read("FOOTHILL_SOC"));
  result.simd = read("FOOTHILL_SIMD").value;
  return result;
}

const Settings& settings() {
  // Never destroyed: streams may still be working while the process exits.
  static const Settings& instance =
      *new Settings(parse_settings([](const char* name) { return std::getenv(name); }));
  return instance;
}

}  // namespace foothill
