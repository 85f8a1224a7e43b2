#include "api/client.h"

namespace foothill::test {
namespace {

class Events : public ClientTest {
 protected:
  bool is_reached() const {
    aclrtEventRecordedStatus recorded = ACL_EVENT_RECORDED_STATUS_NOT_READY;
    aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
    EXPECT_OK(aclrtQueryEventStatus(event_, &recorded));
    EXPECT_OK(aclrtQueryEvent(event_, &status));
    const bool reached = recorded == ACL_EVENT_RECORDED_STATUS_COMPLETE;
    EXPECT_EQ(status, reached ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY);
    return reached;
  }

  bool holds_a_stream() const {
    aclrtEventWaitStatus status = ACL_EVENT_WAIT_STATUS_RESERVED;
    EXPECT_OK(aclrtQueryEventWaitStatus(event_, &status));
    return status != ACL_EVENT_WAIT_STATUS_COMPLETE;
  }

  void record_and_await(aclrtEvent event) const {
    EXPECT_OK(aclrtRecordEvent(event, stream()));
    EXPECT_OK(aclrtStreamWaitEvent(consumer_, event));
  }

  void expect_consumer_held_by(Gate& gate) const {
    gate.expect_to_hold([&] { EXPECT_OK(aclrtSynchronizeStream(consumer_)); });
  }

  aclrtEvent event_ = new_event();
  aclrtStream consumer_ = new_stream();
};

TEST_F(Events, WithoutARecordAreNotReadyAndHoldNothing) {
  EXPECT_FALSE(is_reached());
  EXPECT_OK(aclrtSynchronizeEvent(event_));
  EXPECT_OK(aclrtStreamWaitEvent(consumer_, event_));
  const Gate gate(stream());
  EXPECT_OK(aclrtRecordEvent(event_, stream()));
  EXPECT_FALSE(holds_a_stream());
  EXPECT_OK(aclrtSynchronizeStream(consumer_));
}

TEST_F(Events, AreReachedAfterEarlierWorkAndBeforeLaterWork) {
  Gate earlier(stream());
  EXPECT_OK(aclrtRecordEvent(event_, stream()));
  const Gate later(stream());
  EXPECT_FALSE(is_reached());
  for (const int32_t timeout : {0, 1}) {
    EXPECT_REFUSED(aclrtSynchronizeEventWithTimeout(event_, timeout),
                   ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, "in time");
  }
  EXPECT_REFUSED(aclrtSynchronizeEventWithTimeout(event_, -2), ACL_ERROR_INVALID_PARAM, "timeout");
  earlier.expect_to_hold([&] { EXPECT_OK(aclrtSynchronizeEvent(event_)); });
  EXPECT_TRUE(is_reached());
  EXPECT_OK(aclrtSynchronizeEventWithTimeout(event_, 0));
}

TEST_F(Events, OrderWorkAcrossStreams) {
  float* data = upload(Floats{4, 0, 0});
  Gate gate(stream());
  queue_reciprocal(stream(), data, data + 1, 1);
  record_and_await(event_);
  queue_reciprocal(consumer_, data + 1, data + 2, 1);
  EXPECT_TRUE(holds_a_stream());
  expect_consumer_held_by(gate);
  EXPECT_FALSE(holds_a_stream());
  EXPECT_EQ(download(data, 3), (Floats{4, 0.25, 4}));
}

TEST_F(Events, AWaitIgnoresALaterRecordThatIsPending) {
  Gate first(stream());
  record_and_await(event_);
  const Gate second(stream());
  EXPECT_OK(aclrtRecordEvent(event_, stream()));
  expect_consumer_held_by(first);
  EXPECT_FALSE(is_reached());
}

TEST_F(Events, AWaitIgnoresALaterRecordThatIsReached) {
  Gate gate(stream());
  record_and_await(event_);
  EXPECT_OK(aclrtRecordEvent(event_, nullptr));
  EXPECT_OK(aclrtSynchronizeEvent(event_));
  EXPECT_TRUE(is_reached());
  EXPECT_TRUE(holds_a_stream());
  expect_consumer_held_by(gate);
}

TEST_F(Events, AResetForgetsTheRecordButNotItsWaits) {
  Gate gate(stream());
  record_and_await(event_);
  EXPECT_OK(aclrtResetEvent(event_, consumer_));
  expect_consumer_held_by(gate);
  EXPECT_FALSE(is_reached());
}

TEST_F(Events, AWaitOutlivesItsEvent) {
  aclrtEvent doomed = nullptr;
  EXPECT_OK(aclrtCreateEventWithFlag(&doomed, ACL_EVENT_SYNC));
  Gate gate(stream());
  record_and_await(doomed);
  EXPECT_OK(aclrtDestroyEvent(doomed));
  expect_consumer_held_by(gate);
}

TEST_F(Events, OneCanPassWorkBackAndForth) {
  constexpr int kTurns = 501;
  float* data = upload(Floats{4});
  Gate gate(stream());
  aclrtStream current = stream();
  aclrtStream next = consumer_;
  for (int turn = 0; turn < kTurns; ++turn, std::swap(current, next)) {
    queue_reciprocal(current, data, data, 1);
    EXPECT_OK(aclrtRecordEvent(event_, current));
    EXPECT_OK(aclrtStreamWaitEvent(next, event_));
  }
  expect_consumer_held_by(gate);
  EXPECT_EQ(download(data, 1), Floats{0.25});
}

TEST_F(Events, AreTimedWhenTheyAreReached) {
  aclrtEvent end = new_event();
  float forwards = -7;
  float backwards = 0;
  EXPECT_REFUSED(aclrtEventElapsedTime(&forwards, event_, end),
                 ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "startEvent");
  // The end is recorded first and reached last.
  Gate gate(stream());
  EXPECT_OK(aclrtRecordEvent(end, stream()));
  EXPECT_OK(aclrtRecordEvent(event_, consumer_));
  EXPECT_OK(aclrtSynchronizeEvent(event_));
  EXPECT_REFUSED(aclrtEventElapsedTime(&forwards, event_, end), ACL_ERROR_RT_EVENT_NOT_COMPLETE,
                 "endEvent");
  EXPECT_EQ(forwards, -7);
  gate.open();
  EXPECT_OK(aclrtSynchronizeEvent(end));
  EXPECT_OK(aclrtEventElapsedTime(&forwards, event_, end));
  EXPECT_OK(aclrtEventElapsedTime(&backwards, end, event_));
  EXPECT_GE(forwards, 0);
  EXPECT_EQ(backwards, -forwards);
}

TEST_F(Events, CanBeTimedWhateverTheirFlags) {
  for (const auto create : {aclrtCreateEventWithFlag, aclrtCreateEventExWithFlag}) {
    aclrtEvent event = nullptr;
    EXPECT_REFUSED(create(&event, 1U << 31U), ACL_ERROR_INVALID_PARAM, "flag");
    for (const uint32_t flag :
         {ACL_EVENT_SYNC, ACL_EVENT_CAPTURE_STREAM_PROGRESS, ACL_EVENT_TIME_LINE}) {
      float elapsed = -1;
      EXPECT_OK(create(&event, flag));
      EXPECT_OK(aclrtRecordEvent(event, stream()));
      EXPECT_OK(aclrtSynchronizeEvent(event));
      EXPECT_OK(aclrtEventElapsedTime(&elapsed, event, event));
      EXPECT_EQ(elapsed, 0);
      EXPECT_OK(aclrtDestroyEvent(event));
    }
  }
}

}  // namespace
}  // namespace foothill::test
