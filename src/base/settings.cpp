#include "base/settings.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <numeric>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/host.h"
#include "base/text.h"
#include "base/variable.h"

namespace foothill {
namespace {

// Less is surely a size whose unit was left out.
constexpr int64_t kLeastDeviceMemory = int64_t{1} << 20;

bool parse_switch(const Variable& variable) {
  if (variable.value.empty() || variable.value == "0") return false;
  if (variable.value != "1") variable.refuse("1 or 0");
  return true;
}

DeviceKind parse_device_kind(const Variable& variable) {
  if (variable.value.empty() || variable.value == "cpu") return DeviceKind::kCpu;
  if (variable.value != "cuda") variable.refuse("cpu or cuda");
  return DeviceKind::kCuda;
}

std::vector<int64_t> parse_device_numbers(const Variable& variable) {
  std::vector<int64_t> numbers;
  if (variable.value.empty()) return numbers;
  for (const std::string_view entry : split(variable.value, ',')) {
    const auto device = parse_integer(entry);
    if (!device) variable.refuse("device numbers with commas between, such as 0,1");
    numbers.push_back(*device);
  }
  return numbers;
}

std::optional<Chip> parse_chip(const Variable& variable) {
  if (variable.value.empty()) return std::nullopt;
  if (auto chip = find_chip(variable.value)) return chip;
  variable.refuse(accepted_chip_names());
}

std::optional<int64_t> parse_memory(const Variable& variable) {
  if (variable.value.empty()) return std::nullopt;
  const std::optional<int64_t> bytes = parse_byte_size(variable.value);
  if (!bytes || *bytes < kLeastDeviceMemory) {
    variable.refuse("a size of at least 1M, such as 512M, 32G or 60.97GiB");
  }
  return bytes;
}

}  // namespace

const Chip& Settings::presented_chip() const {
  static const Chip& usual = *new Chip(*find_chip(kDefaultSocName));
  return chip ? *chip : usual;
}

DeviceList Settings::devices(int found) const {
  DeviceList list{device_count.value_or(std::min(found, kMaxDevices)), {}};
  if (wanted_devices.empty()) {
    list.visible.resize(list.installed);
    std::iota(list.visible.begin(), list.visible.end(), 0);
  }
  for (const int64_t device : wanted_devices) {
    const bool repeated = std::count(list.visible.begin(), list.visible.end(), device) > 0;
    if (device < 0 || device >= list.installed || repeated) break;
    list.visible.push_back(static_cast<int>(device));
  }
  return list;
}

Settings parse_settings(FunctionRef<const char*(const char*)> lookup) {
  const auto read = [&](const char* name) { return Variable(name, lookup(name)); };
  // Spaces around a path are part of it.
  const auto read_path = [&](const char* name) {
    return read(name).value.empty() ? "" : lookup(name);
  };
  Settings result;
  const auto threads = read("FOOTHILL_THREADS").as_number(1, kMaxThreads);
  result.threads = threads ? *threads : std::min(usable_cpus(), kMaxThreads);
  result.device_kind = parse_device_kind(read("FOOTHILL_DEVICE"));
  result.device_count = read("FOOTHILL_DEVICE_COUNT").as_number(1, kMaxDevices);
  result.wanted_devices = parse_device_numbers(read("ASCEND_RT_VISIBLE_DEVICES"));
  result.chip = parse_chip(read("FOOTHILL_SOC"));
  result.device_memory = parse_memory(read("FOOTHILL_MEMORY"));
  result.simd = read("FOOTHILL_SIMD").value;
  result.check = {.enabled = parse_switch(read("FOOTHILL_CHECK")),
                  .strict = parse_switch(read("FOOTHILL_CHECK_STRICT")),
                  .workspace = parse_switch(read("FOOTHILL_CHECK_WORKSPACE")),
                  .nan = parse_switch(read("FOOTHILL_CHECK_NAN")),
                  .all_frames = parse_switch(read("FOOTHILL_CHECK_ALL_FRAMES")),
                  .suppressions = read_path("FOOTHILL_CHECK_SUPPRESSIONS"),
                  .json = read_path("FOOTHILL_CHECK_JSON"),
                  .ledger = read_path("FOOTHILL_CHECK_LEDGER")};
  result.trace = read_path("FOOTHILL_TRACE");
  return result;
}

namespace {

constinit std::atomic<bool> settings_were_read{false};

// For variables that are no longer set. Written only before the runtime's first use.
std::map<std::string, std::string>& kept_settings() {
  static auto& kept = *new std::map<std::string, std::string>;
  return kept;
}

const char* look_up(const char* name) {
  if (const char* value = std::getenv(name)) return value;
  const auto kept = kept_settings().find(name);
  return kept != kept_settings().end() ? kept->second.c_str() : nullptr;
}

}  // namespace

const Settings& settings() {
  // Never destroyed: streams may still be working while the process exits.
  static const Settings& instance = *[] {
    auto* read = new Settings(parse_settings(&look_up));
    settings_were_read = true;
    return read;
  }();
  return instance;
}

// For python/foothill. The first test to use the device may have cleared the environment.
extern "C" void foothill_keep_setting(const char* name, const char* value) {
  if (!settings_were_read) kept_settings()[name] = value;
}

// For python/foothill, which refuses a setting that would have no effect.
extern "C" int foothill_has_read_settings() { return settings_were_read ? 1 : 0; }

}  // namespace foothill
