// The model's moves with streams and events.
#include <utility>

#include "abuse/model.h"

namespace foothill::test {

void Model::open_gates() {
  // All first, since one may be queued behind another.
  for (Gate& gate : gates_) gate.open();
  gates_.clear();
  for (Stream& stream : streams_) stream.held = false;
  for (Event& event : events_) event.held = false;
}

void Model::create_stream() { EXPECT_OK(aclrtCreateStream(&streams_.emplace_back().handle)); }

void Model::destroy_stream() {
  Stream& stream = pick(streams_);
  const Rule is_default{stream.handle == nullptr, ACL_ERROR_INVALID_PARAM};
  if (stream.held || dice_.one_in(2)) {
    if (stream.handle == nullptr) return;
    EXPECT_BY_RULES(aclrtDestroyStreamForce(stream.handle), stream.rule());
  } else if (!EXPECT_BY_RULES(aclrtDestroyStream(stream.handle), stream.rule(), is_default)) {
    return;
  }
  stream.alive = false;  // Its fault is left to the device.
}

void Model::hold_stream() {
  Stream& stream = pick(streams_);
  if (!stream.alive) return;
  gates_.emplace_back(stream.handle);
  stream.held = true;
}

void Model::queue_fault() {
  Stream& stream = pick(streams_);
  if (!stream.alive) return;
  client_.queue_fault(stream.handle);
  stream.has_fault = true;
}

void Model::poll_stream() {
  const Stream& stream = pick(streams_);
  aclrtStreamStatus status{};
  if (!EXPECT_BY_RULES(aclrtStreamQuery(stream.handle, &status), stream.rule())) return;
  if (!stream.held) return;
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  EXPECT_REFUSED(aclrtSynchronizeStreamWithTimeout(stream.handle, 0),
                 ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "in time");
}

void Model::synchronize_stream() {
  Stream& stream = pick(streams_);
  if (stream.held) open_gates();
  EXPECT_BY_RULES(
      aclrtSynchronizeStream(stream.handle), stream.rule(),
      {stream.alive && std::exchange(stream.has_fault, false), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION});
  EXPECT_TRUE(!stream.alive || is_idle(stream.handle));
}

void Model::synchronize_device() {
  open_gates();
  bool has_fault = false;
  for (Stream& stream : streams_) has_fault |= std::exchange(stream.has_fault, false);
  if (dice_.one_in(2)) {
    EXPECT_OK(aclrtResetDevice(0));
  } else {
    EXPECT_BY_RULES(aclrtSynchronizeDevice(), {has_fault, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION});
  }
}

void Model::create_event() { EXPECT_OK(aclrtCreateEvent(&events_.emplace_back().handle)); }

void Model::destroy_event() {
  Event& event = pick(events_);
  // To the runtime, a handle of another kind is as bad as a stale one.
  EXPECT_REFUSED(aclrtDestroyEvent(pick(tensors_).handle), ACL_ERROR_RT_INVALID_HANDLE,
                 "aclTensor");
  EXPECT_BY_RULES(aclrtDestroyEvent(event.handle), event.rule());
  event.alive = false;
}

void Model::record_event() {
  Event& event = pick(events_);
  const Stream& stream = pick(streams_);
  if (EXPECT_BY_RULES(aclrtRecordEvent(event.handle, stream.handle), event.rule(), stream.rule())) {
    event.recorded = true;
    event.held = stream.held;
  }
}

void Model::reset_event() {
  Event& event = pick(events_);
  const Stream& stream = pick(streams_);
  if (EXPECT_BY_RULES(aclrtResetEvent(event.handle, stream.handle), event.rule(), stream.rule())) {
    event.recorded = event.held = false;
  }
}

void Model::await_event() {
  const Event& event = pick(events_);
  Stream& stream = pick(streams_);
  if (EXPECT_BY_RULES(aclrtStreamWaitEvent(stream.handle, event.handle), event.rule(),
                      stream.rule())) {
    stream.held |= event.held;
  }
}

void Model::poll_event() {
  const Event& event = pick(events_);
  EXPECT_BY_RULES(aclrtSynchronizeEventWithTimeout(event.handle, event.held ? 0 : -1), event.rule(),
                  {event.alive && event.held, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT});
  aclrtEventRecordedStatus status{};
  if (!EXPECT_BY_RULES(aclrtQueryEventStatus(event.handle, &status), event.rule())) return;
  EXPECT_EQ(status == ACL_EVENT_RECORDED_STATUS_COMPLETE, event.recorded && !event.held);
  float milliseconds = 0;
  EXPECT_BY_RULES(aclrtEventElapsedTime(&milliseconds, event.handle, event.handle),
                  {!event.recorded, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID},
                  {event.held, ACL_ERROR_RT_EVENT_NOT_COMPLETE});
}

}  // namespace foothill::test
