#include <list>
#include <numeric>

#include "api/client.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

using Streams = ClientTest;

TEST_F(Streams, RunApartFromTheCallerAndInOrder) {
  for (const int64_t count : {int64_t{1}, kLargeCount}) {
    for (aclrtStream queue : {stream(), aclrtStream{nullptr}}) {
      const size_t size = count * sizeof(float);
      float* first = upload(Floats(count, 4));
      float* second = upload(Floats(count, 1));
      Gate gate(queue);
      queue_reciprocal(queue, first, first, count);
      EXPECT_OK(aclrtMemcpyAsync(second, size, first, size, ACL_MEMCPY_DEVICE_TO_DEVICE, queue));
      EXPECT_OK(aclrtMemsetAsync(first, size, 0, size, queue));
      EXPECT_FALSE(is_idle(queue));
      EXPECT_EQ(download(first, count), Floats(count, 4));
      gate.expect_to_hold([&] { EXPECT_OK(aclrtSynchronizeStream(queue)); });
      EXPECT_TRUE(is_idle(queue));
      EXPECT_EQ(download(first, count), Floats(count, 0));
      EXPECT_EQ(download(second, count), Floats(count, 0.25));
    }
  }
}

TEST_F(Streams, KeepTheOrderWhoeverRunsTheWork) {
  // Small work may run in the caller, large work on the stream's thread or in a waiting caller.
  uint8_t* bytes = upload(Bytes(4 * kLargeCount, 0));
  Bytes seen;
  Bytes expected(200);
  std::iota(expected.begin(), expected.end(), 0);
  for (const uint8_t value : expected) {
    queue_fill(stream(), bytes, value + 1, value % 2 == 0 ? 4 * kLargeCount : 1);
    queue_fill(stream(), bytes, value);
    if (value % 3 == 0) EXPECT_OK(aclrtSynchronizeStream(stream()));
    queue_call(stream(), [&] { seen.push_back(download(bytes, 1)[0]); });
    if (value % 5 == 0) EXPECT_OK(aclrtSynchronizeStream(stream()));
  }
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(seen, expected);
}

TEST_F(Streams, MakeProgressWithoutBeingWaitedFor) {
  float* data = upload(Floats(kLargeCount, 4));
  queue_reciprocal(stream(), data, data, kLargeCount);
  while (!is_idle(stream())) std::this_thread::yield();
  EXPECT_EQ(download(data, kLargeCount), Floats(kLargeCount, 0.25));
}

TEST_F(Streams, DoNotHoldEachOtherUp) {
  constexpr int kStreams = 48;
  float* data = upload(Floats(kLargeCount, 4));
  std::list<Gate> gates;
  for (int i = 0; i < kStreams; ++i) gates.emplace_back(new_stream());
  for (aclrtStream queue : {stream(), aclrtStream{nullptr}, stream()}) {
    queue_reciprocal(queue, data, data, kLargeCount);
    EXPECT_OK(aclrtSynchronizeStream(queue));
  }
  EXPECT_EQ(download(data, kLargeCount), Floats(kLargeCount, 0.25));
}

TEST_F(Streams, ATimeoutLeavesTheWorkQueued) {
  uint8_t* byte = upload(Bytes{0});
  EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream(), 0));
  Gate gate(stream());
  queue_fill(stream(), byte, 1);
  for (const int32_t timeout : {0, 1}) {
    EXPECT_REFUSED(aclrtSynchronizeStreamWithTimeout(stream(), timeout),
                   ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "in time");
  }
  EXPECT_REFUSED(aclrtSynchronizeStreamWithTimeout(stream(), -2), ACL_ERROR_INVALID_PARAM,
                 "timeout is -2");
  gate.expect_to_hold([&] { EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream(), INT32_MAX)); });
  EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream(), -1));
  EXPECT_EQ(download(byte, 1), Bytes{1});
}

TEST_F(Streams, MakeAFastProducerWait) {
  uint8_t* byte = upload(Bytes{0});
  Gate gate(stream());
  for (int i = 1; i < kQueueLimit; ++i) queue_fill(stream(), byte, 1);
  // The gate itself may or may not have left the queue.
  gate.expect_to_hold([&] {
    queue_fill(stream(), byte, 2);
    queue_fill(stream(), byte, 3);
  });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download(byte, 1), Bytes{3});
}

TEST_F(Streams, ReportTheirFirstFaultOnceAndGoOn) {
  uint8_t* byte = upload(Bytes{0});
  aclrtEvent event = new_event();
  Gate gate(stream());
  queue_fault(stream(), 7);
  queue_fault(stream(), 8);
  queue_fill(stream(), byte, 1);
  EXPECT_OK(aclrtRecordEvent(event, stream()));
  gate.open();
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(download(byte, 1), Bytes{1});
  EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "is 7");
  EXPECT_OK(aclrtSynchronizeStream(stream()));
}

TEST_F(Streams, DestroyingWaitsForTheWork) {
  aclrtStream doomed = nullptr;
  EXPECT_OK(aclrtCreateStream(&doomed));
  uint8_t* byte = upload(Bytes{0});
  Gate gate(doomed);
  queue_fill(doomed, byte, 1);
  gate.expect_to_hold([&] { EXPECT_OK(aclrtDestroyStream(doomed)); });
  EXPECT_EQ(download(byte, 1), Bytes{1});
}

TEST_F(Streams, DestroyingByForceLeavesTheWorkToTheDevice) {
  aclrtStream doomed = nullptr;
  EXPECT_OK(aclrtCreateStreamWithConfig(&doomed, 7, ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC));
  uint8_t* byte = upload(Bytes{0});
  Gate gate(doomed);
  queue_fill(doomed, byte, 1);
  EXPECT_OK(aclrtDestroyStreamForce(doomed));
  EXPECT_REFUSED(aclrtSynchronizeStream(doomed), ACL_ERROR_RT_STREAM_CONTEXT, "destroyed");
  gate.expect_to_hold([] { EXPECT_OK(aclrtSynchronizeDevice()); });
  EXPECT_EQ(download(byte, 1), Bytes{1});
}

TEST_F(Streams, RefuseUnknownHints) {
  aclrtStream created = nullptr;
  EXPECT_REFUSED(aclrtCreateStreamWithConfig(&created, 8, 0), ACL_ERROR_INVALID_PARAM, "priority");
  EXPECT_REFUSED(aclrtCreateStreamWithConfig(&created, 0, 1U << 31U), ACL_ERROR_INVALID_PARAM,
                 "flag");
  EXPECT_EQ(created, nullptr);
}

TEST(StreamThreads, StartOnlyWhenWorkHasToWait) {
  in_fresh_process({}, [] {
    const int threads = thread_count();
    Client client;
    float* data = client.upload(Floats{4});
    for (int i = 0; i < 1001; ++i) {
      aclrtStream stream = client.new_stream();
      queue_reciprocal(stream, data, data, 1);
      EXPECT_OK(aclrtRecordEvent(client.new_event(), stream));
    }
    EXPECT_EQ(Client::download(data, 1), Floats{0.25});
    EXPECT_EQ(thread_count(), threads);
  });
}

TEST(StreamThreads, EndWithTheirStreams) {
  in_fresh_process({}, [] {
    int while_alive = 0;
    {
      const Client client;
      queue_call(client.stream(), [&] { while_alive = thread_count(); });
    }
    ASSERT_GT(while_alive, 1);
    while (thread_count() >= while_alive) std::this_thread::yield();
  });
}

}  // namespace
}  // namespace foothill::test
