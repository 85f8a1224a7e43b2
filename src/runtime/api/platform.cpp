// What frameworks ask of the platform, and tell it, as they start.
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "base/boundary.h"
#include "base/settings.h"
#include "runtime/backend_choice.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/device_memory.h"

using namespace foothill;

namespace {

template <class Enum>
int listed(const char* name, const Enum& argument, int last) {
  const int value = enum_value(argument);
  if (value < 0 || value > last) {
    fail(ACL_ERROR_INVALID_PARAM, "{} is {}; pass 0 to {}", name, value, last);
  }
  return value;
}

std::atomic<int64_t>& system_option(const aclSysParamOpt& opt) {
  static constinit std::array<std::atomic<int64_t>, ACL_OPT_STRONG_CONSISTENCY + 1> values{};
  return values[listed("opt", opt, ACL_OPT_STRONG_CONSISTENCY)];
}

int64_t cache_bytes() { return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L); }

int64_t attribute_of(int device, int attribute) {
  switch (attribute) {
    case ACL_DEV_ATTR_AICPU_CORE_NUM:
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return settings().threads;
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE: return device_capacity(device);
    case ACL_DEV_ATTR_L2_CACHE_SIZE: return cache_bytes();
    case ACL_DEV_ATTR_IS_VIRTUAL: return 0;  // It is no slice of a larger device.
    default: fail(ACL_ERROR_INVALID_PARAM, "attr is {}; pass an aclrtDevAttr", attribute);
  }
}

aclError refuse_dumps(const char* function) {
  return guarded(function, [] {
    fail(ACL_ERROR_FEATURE_UNSUPPORTED, "Foothill writes no dumps; use `foothill trace`");
  });
}

}  // namespace

aclError aclsysGetCANNVersion(aclCANNPackageName name, aclCANNPackageVersion* version) {
  return guarded(__func__, [&] {
    // First, since torch-npu reads it whatever the status.
    aclCANNPackageVersion& result = required("version", version) = {};
    // With a newer driver, clients would use calls that Foothill lacks.
    result = listed("name", name, ACL_PKG_NAME_DRIVER) == ACL_PKG_NAME_DRIVER
                 ? aclCANNPackageVersion{"24.1.0", "24", "1", "0", "", ""}
                 : aclCANNPackageVersion{"9.0.0", "9", "0", "0", "", ""};
  });
}

aclError aclGetCannAttribute(aclCannAttr cannAttr, int32_t* value) {
  return guarded(__func__, [&] {
    const int attribute = listed("cannAttr", cannAttr, ACL_CANN_ATTR_JIT_COMPILE);
    required("value", value) = attribute == ACL_CANN_ATTR_JIT_COMPILE ? 0 : 1;
  });
}

aclError aclGetCannAttributeList(const aclCannAttr** cannAttrList, size_t* num) {
  static constexpr std::array kKnown{ACL_CANN_ATTR_INF_NAN, ACL_CANN_ATTR_BF16,
                                     ACL_CANN_ATTR_JIT_COMPILE};
  return guarded(__func__, [&] {
    size_t& count = required("num", num);
    required("cannAttrList", cannAttrList) = kKnown.data();
    count = kKnown.size();
  });
}

aclError aclrtDeviceGetUuid(int32_t deviceId, aclrtUuid* uuid) {
  return guarded(__func__, [&] {
    check_device("deviceId", deviceId);
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    const std::array<uint64_t, 2> words{
        std::hash<std::string_view>()(host.data()),
        static_cast<uint64_t>(backend().devices().visible[deviceId])};
    required("uuid", uuid) = std::bit_cast<aclrtUuid>(words);
  });
}

aclError aclrtGetDeviceUtilizationRate(int32_t deviceId, aclrtUtilizationInfo* utilizationInfo) {
  return guarded(__func__, [&] {
    aclrtUtilizationInfo& info = required("utilizationInfo", utilizationInfo);
    check_device("deviceId", deviceId);
    bool is_idle = true;
    for_each_stream(deviceId,
                    [&](const Stream& stream) { is_idle = is_idle && stream.queue().idle(); });
    info.cubeUtilization = info.vectorUtilization = is_idle ? 0 : 100;
    info.aicpuUtilization = -1;
    info.memoryUtilization =
        static_cast<int32_t>(100 * bytes_in_use(deviceId) / device_capacity(deviceId));
  });
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
  return guarded(__func__, [&] {
    check_device("deviceId", static_cast<int>(deviceId));
    const int info = listed("deviceInfo", deviceInfo, ACL_DEVICE_INFO_L2_SIZE);
    required("value", value) = info == ACL_DEVICE_INFO_L2_SIZE ? cache_bytes() : settings().threads;
  });
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  return guarded(__func__, [&] {
    const auto device = static_cast<int>(deviceId);
    check_device("deviceId", device);
    required("value", value) = attribute_of(device, enum_value(attr));
  });
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
  return guarded(__func__, [&] {
    if (listed("mode", mode, ACL_RT_OVERFLOW_MODE_INFNAN) == ACL_RT_OVERFLOW_MODE_INFNAN) return;
    fail(ACL_ERROR_FEATURE_UNSUPPORTED,
         "Foothill lacks saturating floats; pass ACL_RT_OVERFLOW_MODE_INFNAN");
  });
}

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  return guarded(__func__, [&] { system_option(opt) = value; });
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
  return guarded(__func__, [&] { required("value", value) = system_option(opt); });
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t /*value*/) {
  return guarded(__func__, [&] { listed("opt", opt, ACL_OPT_STRONG_CONSISTENCY); });
}

aclError aclrtSetOpExecuteTimeOut(uint32_t /*timeout*/) { return ACL_SUCCESS; }

aclError aclmdlInitDump() { return refuse_dumps(__func__); }

aclError aclmdlSetDump(const char* /*dumpCfgPath*/) { return refuse_dumps(__func__); }

aclError aclmdlFinalizeDump() { return refuse_dumps(__func__); }

void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line,
               const char* fmt, ...) {
  const char* lowest = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  if (lowest == nullptr || *lowest == 0 || enum_value(logLevel) < *lowest - '0') return;
  if (func == nullptr || file == nullptr || fmt == nullptr) return;
  std::array<char, 1024> text;
  va_list arguments;
  va_start(arguments, fmt);
  std::vsnprintf(text.data(), text.size(), fmt, arguments);
  va_end(arguments);
  std::fprintf(stderr, "%s:%u %s: %s\n", file, line, func, text.data());
}
