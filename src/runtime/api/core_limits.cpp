// Entry points for the limits on a device's, a stream's and a thread's cores.
#include <array>
#include <map>
#include <mutex>

#include "acl/acl.h"
#include "base/boundary.h"
#include "base/fork.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/stream_handles.h"

using namespace foothill;

namespace {

// By aclrtDevResLimitType. 0 is no limit.
using Limits = std::array<uint32_t, 2>;

struct Owner {
  int device;
  std::optional<uint64_t> stream = std::nullopt;  // Its name.

  auto operator<=>(const Owner&) const = default;
};

struct Table {
  ForkSafe<std::mutex> mutex;
  std::map<Owner, Limits> limits;
};

Table& table() {
  static Table& instance = *new Table;
  return instance;
}

constinit thread_local std::optional<Owner> of_this_thread;

Owner device_owner(int device) {
  check_device("deviceId", device);
  return {device};
}

Owner stream_owner(aclrtStream stream) {
  const StreamInfo info = describe_stream(stream);
  return {info.device, info.name};
}

size_t position_of(const aclrtDevResLimitType& type) {
  const int value = enum_value(type);
  if (value != ACL_RT_DEV_RES_CUBE_CORE && value != ACL_RT_DEV_RES_VECTOR_CORE) {
    fail(ACL_ERROR_INVALID_PARAM, "type is {}; pass an aclrtDevResLimitType", value);
  }
  return value;
}

void set_limit(const Owner& owner, const aclrtDevResLimitType& type, uint32_t value) {
  const size_t position = position_of(type);
  if (value == 0) fail(ACL_ERROR_INVALID_PARAM, "value is 0; pass at least 1");
  const std::lock_guard lock(table().mutex);
  table().limits[owner][position] = value;
}

uint32_t limit_of(const Owner& owner, const aclrtDevResLimitType& type) {
  const size_t position = position_of(type);
  const std::lock_guard lock(table().mutex);
  for (const Owner& each : {owner, Owner{owner.device}}) {
    const auto found = table().limits.find(each);
    if (found != table().limits.end() && found->second[position] > 0)
      return found->second[position];
  }
  return settings().threads;
}

void reset_limits(const Owner& owner) {
  const std::lock_guard lock(table().mutex);
  table().limits.erase(owner);
}

}  // namespace

aclError aclrtSetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t value) {
  return guarded(__func__, [&] { set_limit(device_owner(deviceId), type, value); });
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value) {
  return guarded(__func__,
                 [&] { required("value", value) = limit_of(device_owner(deviceId), type); });
}

aclError aclrtResetDeviceResLimit(int32_t deviceId) {
  return guarded(__func__, [&] { reset_limits(device_owner(deviceId)); });
}

aclError aclrtSetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t value) {
  return guarded(__func__, [&] { set_limit(stream_owner(stream), type, value); });
}

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* value) {
  return guarded(__func__,
                 [&] { required("value", value) = limit_of(stream_owner(stream), type); });
}

aclError aclrtResetStreamResLimit(aclrtStream stream) {
  return guarded(__func__, [&] { reset_limits(stream_owner(stream)); });
}

aclError aclrtUseStreamResInCurrentThread(aclrtStream stream) {
  return guarded(__func__, [&] { of_this_thread = stream_owner(stream); });
}

aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream) {
  return guarded(__func__, [&] {
    if (of_this_thread == stream_owner(stream)) of_this_thread.reset();
  });
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value) {
  return guarded(__func__, [&] {
    const Owner owner = of_this_thread ? *of_this_thread : Owner{current_context().device};
    required("value", value) = limit_of(owner, type);
  });
}
