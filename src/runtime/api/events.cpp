// Entry points for events.
#include "acl/acl.h"
#include "base/boundary.h"
#include "runtime/context.h"
#include "runtime/timeout.h"
#include "runtime/word_events.h"

using namespace foothill;

namespace {

void create(aclrtEvent* event, uint32_t flag) {
  aclrtEvent& result = required("event", event);
  const uint32_t kind =
      flag & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE);
  if (kind != 0 && kind != ACL_EVENT_EXTERNAL && kind != ACL_EVENT_IPC) {
    fail(ACL_ERROR_INVALID_PARAM,
         "flag is {:#x}; combine only ACL_EVENT_SYNC, ACL_EVENT_CAPTURE_STREAM_PROGRESS and "
         "ACL_EVENT_TIME_LINE, with at most one of ACL_EVENT_EXTERNAL and ACL_EVENT_IPC",
         flag);
  }
  current_context_handle();
  if (kind == 0) {
    result = add_event(std::make_shared<Event>());
  } else {
    result = add_event(kind == ACL_EVENT_IPC ? make_shared_event() : make_external_event());
  }
}

bool is_complete(aclrtEvent event) { return find_event("event", event)->is_complete(); }

std::shared_ptr<Fence> reached_record(const char* argument, Event& event) {
  std::shared_ptr<Fence> record = event.latest_record();
  if (record == nullptr) {
    fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "{} has no record; call aclrtRecordEvent first",
         argument);
  }
  if (!event.is_complete() || !record->reached()) {
    fail(ACL_ERROR_RT_EVENT_NOT_COMPLETE, "{} has not been reached; synchronise it first",
         argument);
  }
  return record;
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
  return guarded(__func__, [&] { create(event, 0); });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
  return guarded(__func__, [&] { create(event, flag); });
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return guarded(__func__, [&] { create(event, flag); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return guarded(__func__, [&] { destroy_event(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return guarded(__func__, [&] { find_event("event", event)->record(*find_stream(stream)); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return guarded(__func__, [&] {
    const std::shared_ptr<Event> target = find_event("event", event);
    target->reset(*find_stream(stream));
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return guarded(__func__, [&] { find_event("event", event)->hold(*find_stream_to_hold(stream)); });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return guarded(__func__, [&] {
    required("status", status) = is_complete(event) ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                    : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return guarded(__func__, [&] {
    required("status", status) =
        is_complete(event) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status) {
  return guarded(__func__, [&] {
    required("status", status) = find_event("event", event)->holds_a_stream()
                                     ? ACL_EVENT_WAIT_STATUS_NOT_READY
                                     : ACL_EVENT_WAIT_STATUS_COMPLETE;
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return guarded(__func__, [&] { find_event("event", event)->synchronize(kNoDeadline); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) {
  return guarded(__func__,
                 [&] { find_event("event", event)->synchronize(deadline_after(timeout)); });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return guarded(__func__, [&] {
    float& result = required("ms", ms);
    const std::shared_ptr<Event> start = find_event("startEvent", startEvent);
    const std::shared_ptr<Event> end = find_event("endEvent", endEvent);
    const std::shared_ptr<Fence> earlier = reached_record("startEvent", *start);
    const Clock::duration elapsed = reached_record("endEvent", *end)->time() - earlier->time();
    result = std::chrono::duration<float, std::milli>(elapsed).count();
  });
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* timestamp) {
  return guarded(__func__, [&] {
    uint64_t& result = required("timestamp", timestamp);
    const Clock::time_point time = reached_record("event", *find_event("event", event))->time();
    result = time.time_since_epoch() / std::chrono::microseconds(1);
  });
}
