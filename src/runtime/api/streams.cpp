// Entry points for streams and their callbacks.
#include "acl/acl.h"
#include "base/boundary.h"
#include "base/task_queue.h"
#include "runtime/callbacks.h"
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/device_memory.h"
#include "runtime/timeout.h"

using namespace foothill;

namespace {

std::shared_ptr<Stream> stream_to_await(aclrtStream stream) {
  std::shared_ptr<Stream> found = find_stream(stream);
  require_not_capturing(*found, ACL_ERROR_RT_STREAM_CAPTURED, "be synchronised or queried");
  return found;
}

void synchronize(aclrtStream stream, int32_t timeout) {
  const std::shared_ptr<Stream> target = stream_to_await(stream);
  require_task_queue_alive();
  target->synchronize(deadline_after(timeout));
  reclaim_idle_memory();
}

std::shared_ptr<Stream> stream_to_call_on(aclrtStream stream) {
  std::shared_ptr<Stream> found = find_stream(stream);
  require_not_capturing(*found, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, "take a callback");
  return found;
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return guarded(__func__, [&] {
    aclrtStream& result = required("stream", stream);
    result = create_stream();
  });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag) {
  return guarded(__func__, [&] {
    aclrtStream& result = required("stream", stream);
    if (priority > 7) fail(ACL_ERROR_INVALID_PARAM, "priority is {}; pass 0 to 7", priority);
    if ((flag & ~(ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC)) != 0) {
      fail(ACL_ERROR_INVALID_PARAM,
           "flag is {:#x}; combine only ACL_STREAM_FAST_LAUNCH and ACL_STREAM_FAST_SYNC", flag);
    }
    result = create_stream();
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return guarded(__func__, [&] { destroy_stream(stream, true); });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return guarded(__func__, [&] { destroy_stream(stream, false); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return guarded(__func__, [&] { synchronize(stream, kWaitForEver); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return guarded(__func__, [&] { synchronize(stream, timeout); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return guarded(__func__, [&] {
    const std::shared_ptr<Stream> target = stream_to_await(stream);
    const bool idle = await(target->info(), [&] { return target->queue().idle(); });
    required("status", status) = idle ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return guarded(__func__, [&] { subscribe(threadId, *find_stream(stream)); });
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return guarded(__func__, [&] { unsubscribe(threadId, *find_stream(stream)); });
}

aclError aclrtLaunchCallback(aclrtCallback fn, void* userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream) {
  return guarded(__func__, [&] {
    required("fn", fn);
    const int type = enum_value(blockType);
    if (type != ACL_CALLBACK_BLOCK && type != ACL_CALLBACK_NO_BLOCK) {
      fail(ACL_ERROR_INVALID_PARAM,
           "blockType is {}; pass ACL_CALLBACK_BLOCK or ACL_CALLBACK_NO_BLOCK", type);
    }
    queue_callback(*stream_to_call_on(stream), fn, userData, type == ACL_CALLBACK_BLOCK);
  });
}

aclError aclrtProcessReport(int32_t timeout) {
  return guarded(__func__, [&] { process_callback(deadline_after(timeout)); });
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc func, void* args) {
  return guarded(__func__, [&] {
    required("func", func);
    queue_host_function(*stream_to_call_on(stream), func, args);
  });
}
