// Entry points for devices and contexts.
#include "acl/acl.h"
#include "base/boundary.h"
#include "base/task_queue.h"
#include "runtime/backend_choice.h"
#include "runtime/chip_limits.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/device_memory.h"
#include "runtime/stream_handles.h"
#include "runtime/timeout.h"

using namespace foothill;

namespace {

// Clients go on using a device's streams and memory after a reset, so all handles stay valid.
void reset_device(int device, bool forced) {
  check_device("deviceId", device);
  if (forced) for_each_stream(device, [](const Stream& stream) { stream.cancel_value_waits(); });
  finish_device(device, kNoDeadline);
  drop_faults(device);
  park_streams(device);
  reclaim_idle_memory();
  notify(&Observer::device_reset, device, forced);
}

void synchronize_device(int32_t timeout) {
  const int device = current_context().device;
  require_task_queue_alive();
  finish_device(device, deadline_after(timeout));
  reclaim_idle_memory();
  std::optional<Error> first;
  take_faults(device, [&](const Error& fault) {
    if (first) return drop_fault(fault);
    first = reported(fault);
  });
  if (first) throw Error(*first);
}

}  // namespace

aclError aclrtGetDeviceCount(uint32_t* count) {
  return guarded(__func__, [&] { required("count", count) = device_count(); });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return guarded(__func__, [&] { use_default_context(deviceId); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return guarded(__func__, [&] {
    int32_t& result = required("deviceId", deviceId);
    result = current_context().device;
  });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return guarded(__func__, [&] { reset_device(deviceId, false); });
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
  return guarded(__func__, [&] { reset_device(deviceId, true); });
}

aclError aclrtSynchronizeDevice() {
  return guarded(__func__, [&] { synchronize_device(kWaitForEver); });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) {
  return guarded(__func__, [&] { synchronize_device(timeout); });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return guarded(__func__, [&] {
    int32_t& result = required("canAccessPeer", canAccessPeer);
    check_device("deviceId", deviceId);
    check_device("peerDeviceId", peerDeviceId);
    result = backend().can_access_peer(deviceId, peerDeviceId) ? 1 : 0;
  });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
  return guarded(__func__, [&] {
    check_device("peerDeviceId", peerDeviceId);
    if (flags != 0) fail(ACL_ERROR_INVALID_PARAM, "flags is {}; pass 0", flags);
    enforce_chip_limit(chips::kPeerAccess);
  });
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
  return guarded(__func__, [&] { check_device("peerDeviceId", peerDeviceId); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return guarded(__func__, [&] {
    aclrtContext& result = required("context", context);
    result = create_context(deviceId);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return guarded(__func__, [&] { destroy_context(context); });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return guarded(__func__, [&] { make_current(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return guarded(__func__, [&] {
    aclrtContext& result = required("context", context);
    result = current_context_handle();
  });
}

aclError aclrtGetPrimaryCtxState(int32_t deviceId, uint32_t* flags, int32_t* active) {
  return guarded(__func__, [&] {
    int32_t& result = required("active", active);
    result = has_default_context(deviceId) ? 1 : 0;
    if (flags != nullptr) *flags = 0;
  });
}
