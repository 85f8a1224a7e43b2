// Entry points that concern no communicator.
#include <array>
#include <atomic>

#include "collective/api/arguments.h"

using namespace foothill;
using namespace foothill::collective;

namespace {

std::atomic<int32_t>& setting(const HcclConfig& config) {
  static constinit std::atomic<int32_t> deterministic{0};
  if (enum_value(config) != HCCL_DETERMINISTIC) {
    fail(ACL_ERROR_INVALID_PARAM, "config is {}; pass HCCL_DETERMINISTIC", enum_value(config));
  }
  return deterministic;
}

// By value.
constexpr std::array kMeanings{"success",
                               "an argument is wrong, or the ranks' calls disagree",
                               "a pointer is null",
                               "out of memory",
                               "an internal fault",
                               "not supported",
                               "not found",
                               "a resource has run out",
                               "a system call failed",
                               "timed out",
                               "a file cannot be opened",
                               "a TCP connection cannot be made",
                               "a RoCE connection cannot be made",
                               "a TCP transfer failed",
                               "a RoCE transfer failed",
                               "a call of the runtime failed",
                               "a call of the driver failed",
                               "a call of the profiler failed",
                               "a call of CCE failed",
                               "a call of the network failed",
                               "try again",
                               "another rank has failed or ended",
                               "the communicator is suspended"};
static_assert(kMeanings.size() == HCCL_E_RESERVED);

}  // namespace

HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue) {
  return answered(__func__, [&] { setting(config) = configValue.value; });
}

HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue* configValue) {
  return answered(__func__, [&] { present("configValue", configValue).value = setting(config); });
}

uint32_t HcclGetCommConfigCapability() { return HCCL_COMM_CONFIG_DETERMINISTIC + 1; }

const char* HcclGetErrorString(HcclResult code) {
  const auto value = static_cast<size_t>(enum_value(code));
  return value < kMeanings.size() ? kMeanings[value] : "an unknown result";
}
