// Value waits and task groups, with which vLLM changes a graph that is already queued.
#include "api/reservation.h"

namespace foothill::test {
namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;
constexpr aclError kOutOfTurn = ACL_ERROR_STREAM_TASK_GROUP_STATUS;
constexpr uint32_t kEqual = ACL_STREAM_WAIT_VALUE_EQ;

using Words = std::vector<uint64_t>;
using Values = ClientTest;
using TaskGroups = ClientTest;

void expect_held(aclrtStream stream) {
  EXPECT_REFUSED(aclrtSynchronizeStreamWithTimeout(stream, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
                 "did not finish");
}

TEST_F(Values, AWaitHoldsItsStreamUntilItsConditionIsMet) {
  struct Case {
    uint32_t condition;
    uint64_t value, failing, meeting;
  };
  constexpr uint64_t kHigh = uint64_t{1} << 63;
  aclrtStream writer = new_stream();
  for (const Case each : {Case{ACL_STREAM_WAIT_VALUE_GEQ, 5, 4, kHigh},
                          {kEqual, 1, kHigh + 1, 1},
                          {ACL_STREAM_WAIT_VALUE_AND, 6, 9, 2},
                          {ACL_STREAM_WAIT_VALUE_NOR, 3, ~uint64_t{3}, ~uint64_t{4}}}) {
    uint64_t* word = upload(Words{each.failing});
    EXPECT_OK(aclrtValueWait(word, each.value, each.condition, stream()));
    expect_held(stream());
    EXPECT_OK(aclrtValueWrite(word, each.meeting, 0, writer));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(download(word, 1), Words{each.meeting});
  }
}

TEST_F(Values, AFreeDoesNotWaitForAStreamThatWaitsForTheCaller) {
  uint64_t* word = upload(Words{0});
  void* other = nullptr;
  EXPECT_OK(aclrtMalloc(&other, 64, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtValueWait(word, 1, kEqual, stream()));
  EXPECT_OK(aclrtFree(other));
  EXPECT_OK(aclrtValueWrite(word, 1, 0, new_stream()));
  EXPECT_OK(aclrtSynchronizeStream(stream()));
}

TEST_F(Values, AWaitThatNothingReleasesEndsAtItsTimeoutOrByForce) {
  uint64_t* word = upload(Words{0});
  EXPECT_OK(aclrtSetOpWaitTimeout(1));
  EXPECT_OK(aclrtValueWait(word, 1, kEqual, stream()));
  EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_WAIT_TIMEOUT, "within the 1 s");
  EXPECT_OK(aclrtSetOpWaitTimeout(0));

  aclrtStream doomed = nullptr;
  EXPECT_OK(aclrtCreateStream(&doomed));
  EXPECT_OK(aclrtValueWait(word, 1, kEqual, doomed));
  EXPECT_OK(aclrtDestroyStreamForce(doomed));
  EXPECT_REFUSED(aclrtSynchronizeDevice(), ACL_ERROR_RT_DEVICE_TASK_ABORT, "cancelled");

  EXPECT_OK(aclrtValueWait(word, 1, kEqual, stream()));
  EXPECT_OK(aclrtResetDeviceForce(0));
}

TEST_F(Values, BadArgumentsAreRefused) {
  auto* bytes = upload(Bytes(12));
  EXPECT_REFUSED(aclrtValueWait(nullptr, 1, kEqual, stream()), kInvalid, "devAddr is null");
  EXPECT_REFUSED(aclrtValueWait(bytes, 1, 4, stream()), kInvalid, "flag is 4");
  EXPECT_REFUSED(aclrtValueWrite(bytes, 1, 1, stream()), kInvalid, "flag is 1");
  EXPECT_REFUSED(aclrtValueWrite(bytes + 4, 1, 0, stream()), kInvalid, "multiple of 8");
  EXPECT_REFUSED(aclrtValueWrite(bytes + 8, 1, 0, stream()), kInvalid, "devAddr");
  uint64_t on_stack = 0;
  EXPECT_REFUSED(aclrtValueWrite(&on_stack, 1, 0, stream()), kInvalid, "from aclrtMalloc");
}

TEST_F(Values, AGraphThatWouldWaitForItsOwnLaterWriteIsRefused) {
  uint64_t* word = upload(Words{0});
  aclrtStream other = new_stream();
  aclrtEvent fork = new_event();
  EXPECT_OK(aclmdlRIDestroy(captured(stream(), [&] {
    EXPECT_OK(aclrtRecordEvent(fork, stream()));
    EXPECT_OK(aclrtStreamWaitEvent(other, fork));
    EXPECT_OK(aclrtValueWait(word, 1, kEqual, stream()));
    EXPECT_REFUSED(aclrtValueWrite(word, 1, 0, other), ACL_ERROR_FEATURE_UNSUPPORTED,
                   "capture the write first");
    EXPECT_REFUSED(aclrtMemsetAsync(word, 8, 1, 1, other), ACL_ERROR_FEATURE_UNSUPPORTED,
                   "capture the write first");
  })));
}

TEST_F(TaskGroups, AQueuedReplayRunsTheUpdateThatReleasesIt) {
  uint64_t* word = upload(Words{0});
  float* inputs = upload(Floats{2, 4, 8});
  float* results = upload(Floats{0, 0});
  aclrtTaskGrp group = nullptr;
  aclmdlRI graph = captured(stream(), [&] {
    EXPECT_OK(aclrtValueWait(word, 1, kEqual, stream()));
    EXPECT_OK(aclrtValueWrite(word, 0, 0, stream()));
    group = grouped(stream(), [&] { queue_reciprocal(stream(), inputs, results, 1); });
    queue_reciprocal(stream(), results, results + 1, 1);
  });
  aclrtStream updater = new_stream();
  for (const int step : {1, 2, 0}) {
    const Floats before = download(results, 2);
    EXPECT_OK(aclmdlRIExecuteAsync(graph, stream()));
    update(updater, group, [&] { queue_reciprocal(updater, inputs + step, results, 1); });
    expect_held(stream());
    EXPECT_EQ(download(results, 2), before);
    EXPECT_OK(aclrtValueWrite(word, 1, 0, updater));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    const auto input = static_cast<float>(2 << step);
    EXPECT_EQ(download(results, 2), (Floats{1 / input, input}));
  }
  EXPECT_OK(aclmdlRIDestroy(graph));
  EXPECT_REFUSED(aclmdlRICaptureTaskUpdateBegin(updater, group), ACL_ERROR_RT_INVALID_HANDLE,
                 "destroyed with its graph");
}

TEST_F(TaskGroups, AnUpdateTakesEffectInItsStreamsOrder) {
  uint8_t* byte = upload(Bytes{0});
  aclrtTaskGrp group = nullptr;
  aclmdlRI graph = captured(
      stream(), [&] { group = grouped(stream(), [&] { queue_fill(stream(), byte, 1); }); });
  aclrtStream updater = new_stream();
  Gate gate(updater);
  update(updater, group, [&] { queue_fill(updater, byte, 2); });
  replay(graph, stream());
  EXPECT_EQ(download(byte, 1), Bytes{1});
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(updater));
  replay(graph, stream());
  EXPECT_EQ(download(byte, 1), Bytes{2});
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST_F(TaskGroups, AFaultReachesTheReplaysStream) {
  aclmdlRI graph = captured(stream(), [&] { grouped(stream(), [&] { queue_fault(stream()); }); });
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream()));
  EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "is 7");
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST_F(TaskGroups, CallsOutOfTurnAreRefusedAndChangeNothing) {
  uint8_t* byte = upload(Bytes(8));
  aclrtTaskGrp group = nullptr;
  aclmdlRI unfinished = nullptr;
  EXPECT_REFUSED(aclmdlRICaptureTaskGrpBegin(stream()), ACL_ERROR_RT_STREAM_NOT_CAPTURED,
                 "not capturing");
  EXPECT_REFUSED(aclmdlRICaptureTaskUpdateEnd(stream()), kOutOfTurn, "updating no task group");
  aclmdlRI graph = captured(stream(), [&] {
    EXPECT_REFUSED(aclmdlRICaptureTaskGrpEnd(stream(), &group), kOutOfTurn, "in no task group");
    group = grouped(stream(), [&] {
      queue_fill(stream(), byte, 1);
      EXPECT_REFUSED(aclmdlRICaptureTaskGrpBegin(stream()), kOutOfTurn, "TaskGrpEnd first");
      EXPECT_REFUSED(aclrtValueWrite(byte, 1, 0, stream()), kOutOfTurn, "only launches");
      EXPECT_REFUSED(aclmdlRICaptureEnd(stream(), &unfinished), kOutOfTurn, "is open");
    });
    EXPECT_REFUSED(aclmdlRICaptureTaskUpdateBegin(stream(), group), ACL_ERROR_RT_STREAM_CAPTURED,
                   "update a task group");
  });
  EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(stream(), group));
  EXPECT_REFUSED(aclmdlRICaptureBegin(stream(), ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), kOutOfTurn,
                 "TaskUpdateEnd first");
  EXPECT_REFUSED(aclmdlRICaptureTaskUpdateEnd(stream()), kOutOfTurn, "the task group has [a fill]");
  replay(graph, stream());
  EXPECT_EQ(download(byte, 1), Bytes{1});
  EXPECT_OK(aclmdlRIDestroy(graph));
}

}  // namespace
}  // namespace foothill::test
