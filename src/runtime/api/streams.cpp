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

void check_failure_mode(uint64_t mode) {
  if (mode == ACL_CONTINUE_ON_FAILURE || mode == ACL_STOP_ON_FAILURE) return;
  fail(ACL_ERROR_INVALID_PARAM,
       "the mode is {}; pass ACL_CONTINUE_ON_FAILURE or ACL_STOP_ON_FAILURE", mode);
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
    if (flag >= 2 * ACL_STREAM_CPU_SCHEDULE) {
      fail(ACL_ERROR_INVALID_PARAM,
           "flag is {:#x}; combine only flags such as ACL_STREAM_FAST_LAUNCH", flag);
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

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
  return guarded(__func__, [&] {
    required("streamId", streamId) = static_cast<int32_t>(describe_stream(stream).name);
  });
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
  return guarded(__func__, [&] {
    describe_stream(stream);
    check_failure_mode(mode);
  });
}

aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr attr,
                                 aclrtStreamAttrValue* value) {
  return guarded(__func__, [&] {
    describe_stream(stream);
    const aclrtStreamAttrValue& given = required("value", value);
    switch (enum_value(attr)) {
      case ACL_STREAM_ATTR_FAILURE_MODE: return check_failure_mode(given.failureMode);
      case ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK:
        fail(ACL_ERROR_FEATURE_UNSUPPORTED, "Foothill's streams have no overflow checks");
      case ACL_STREAM_ATTR_USER_CUSTOM_TAG:
      case ACL_STREAM_ATTR_CACHE_OP_IFNO: return;
      default:
        fail(ACL_ERROR_INVALID_PARAM, "attr is {}; pass an aclrtStreamAttr", enum_value(attr));
    }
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
