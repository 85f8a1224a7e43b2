#include "runtime/context.h"

#include <array>
#include <atomic>
#include <mutex>

#include "base/handle_table.h"
#include "base/settings.h"
#include "runtime/callbacks.h"
#include "runtime/deferred_work.h"
#include "runtime/device.h"
#include "runtime/stream_handles.h"

namespace foothill {
namespace {

constexpr int kNoDevice = -1;

constinit HandleTable<Context, HandleKind::kContext> contexts;

constinit ForkSafe<std::mutex> default_contexts_mutex;
constinit std::array<std::atomic<aclrtContext>, kMaxDevices> default_contexts{};
constinit std::atomic<int> fallback_device{kNoDevice};

thread_local aclrtContext current = nullptr;

// A subscriber that waited here could never run the callbacks that it is waiting for.
void finish_work(const Stream& stream) {
  require_not_held(&stream.queue());
  end_own_subscription(stream);
  stream.finish(kNoDeadline);
  // Here and not when the stream is forgotten, so that the checker can still name the launch.
  if (const std::optional<Error> fault = stream.take_fault()) {
    keep_for_device(stream.device(), *fault);
  }
}

aclrtContext make_context(int device, bool is_default) {
  const std::shared_ptr<Stream> stream = open_stream({device, true});
  try {
    return contexts.emplace(Context{device, stream, is_default});
  } catch (...) {
    retire_stream(stream);
    throw;
  }
}

}  // namespace

aclrtContext create_context(int device) {
  check_device("deviceId", device);
  current = make_context(device, false);
  notify(&Observer::context_created, current, device);
  return current;
}

void use_default_context(int device) {
  check_device("deviceId", device);
  const std::lock_guard lock(default_contexts_mutex);
  std::atomic<aclrtContext>& context = default_contexts[device];
  if (context == nullptr) context = make_context(device, true);
  current = context;
  notify(&Observer::device_set, device);
}

bool has_default_context(int device) {
  check_device("deviceId", device);
  return default_contexts[device] != nullptr;
}

void destroy_context(aclrtContext context) {
  const aclError status = context == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_CONTEXT_NULL;
  const Context doomed = contexts.copy(context, "context", status);
  if (doomed.is_default) {
    fail(ACL_ERROR_RT_PARAM_INVALID,
         "context is the default context of device {}; destroy only contexts from "
         "aclrtCreateContext",
         doomed.device);
  }
  finish_work(*doomed.default_stream);
  contexts.erase(context, "context", status);
  close_stream(doomed.default_stream);
  park_streams(doomed.device, context);
  notify(&Observer::context_destroyed, context);
  if (current != context) return;
  // Programs go on to free memory and reset the device that they had set.
  current = default_contexts[doomed.device];
}

void make_current(aclrtContext context) {
  contexts.copy(context, "context",
                context == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_CONTEXT_NULL);
  current = context;
}

void set_fallback_device(std::optional<int> device) {
  fallback_device = device.value_or(kNoDevice);
}

aclrtContext current_context_handle() {
  if (current == nullptr) {
    device_count();  // A bad setting is the likelier cause.
    const int device = fallback_device;
    if (device == kNoDevice) {
      fail({Misuse::Kind::kNoContext}, ACL_ERROR_RT_CONTEXT_NULL,
           "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext on it first");
    }
    use_default_context(device);
  }
  contexts.at(current, "this thread's context", ACL_ERROR_RT_CONTEXT_NULL);
  return current;
}

Context current_context() {
  return contexts.copy(current_context_handle(), "this thread's context",
                       ACL_ERROR_RT_CONTEXT_NULL);
}

std::optional<int> device_of_thread() {
  if (const Context* context = contexts.find(current)) return context->device;
  const int fallback = fallback_device;
  return fallback != kNoDevice ? std::optional(fallback) : std::nullopt;
}

void announce_context_needed(const StreamInfo* stream) {
  if (is_observed()) notify(&Observer::context_needed, device_of_thread(), stream);
}

aclrtStream create_stream() {
  const int device = current_context().device;
  return create_stream_handle(device, current);
}

void destroy_stream(aclrtStream stream, bool waits) {
  const StreamLookup doomed = look_up_stream(stream);
  announce_context_needed(&doomed.info);
  if (waits && doomed.open != nullptr) finish_work(*doomed.open);
  if (doomed.open != nullptr) doomed.open->cancel_value_waits();
  destroy_stream_handle(stream);
}

std::shared_ptr<Stream> find_stream_to_hold(aclrtStream stream) {
  std::shared_ptr<Stream> found =
      stream == nullptr ? current_context().default_stream : stream_of(stream);
  announce_context_needed(found->info());
  return found;
}

StreamInfo describe_stream(aclrtStream stream) {
  return stream == nullptr ? *current_context().default_stream->info()
                           : look_up_stream(stream).info;
}

std::shared_ptr<Stream> find_stream(aclrtStream stream) {
  queue_deferred_work(stream);
  return find_stream_to_hold(stream);
}

}  // namespace foothill
