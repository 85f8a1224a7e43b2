#include <pthread.h>

#include <stdexcept>

#include "api/client.h"

namespace foothill::test {
namespace {

constexpr int32_t kForEver = -1;

class Callbacks : public ClientTest {
 protected:
  void queue_callback(aclrtCallbackBlockType type, std::function<void()> function) const {
    EXPECT_OK(aclrtLaunchCallback(call_boxed, boxed(std::move(function)), type, stream()));
  }

  // Runs the function as each kind of callback that its stream waits for.
  void in_blocking_callbacks(const std::function<void()>& function) const {
    int calls = 0;
    const auto counted = [&] {
      function();
      ++calls;
    };
    queue_call(stream(), counted);
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    // A second time, for what the function has queued.
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    subscribe();
    queue_callback(ACL_CALLBACK_BLOCK, counted);
    EXPECT_OK(aclrtProcessReport(kForEver));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(calls, 2);
  }

  void subscribe() const { EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream())); }
  void unsubscribe() const { EXPECT_OK(aclrtUnSubscribeReport(pthread_self(), stream())); }
};

TEST_F(Callbacks, AHostFunctionNeverRunsInTheCaller) {
  pthread_t runner = pthread_self();
  queue_call(stream(), [&] { runner = pthread_self(); });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_NE(runner, pthread_self());
}

TEST_F(Callbacks, ComeDueInStreamOrderAndRunOneAtATimeOnTheSubscriber) {
  subscribe();
  Integers order;
  Gate gate(stream());
  for (const int number : {1, 2}) {
    queue_callback(ACL_CALLBACK_NO_BLOCK, [&order, number, subscriber = pthread_self()] {
      EXPECT_EQ(pthread_self(), subscriber);
      order.push_back(number);
    });
  }
  EXPECT_REFUSED(aclrtProcessReport(1), ACL_ERROR_RT_REPORT_TIMEOUT, "no callback");
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(order, Integers{});
  EXPECT_OK(aclrtProcessReport(0));
  EXPECT_EQ(order, Integers{1});
  EXPECT_OK(aclrtProcessReport(0));
  EXPECT_EQ(order, (Integers{1, 2}));
}

TEST_F(Callbacks, ThatBlockHoldLaterWork) {
  subscribe();
  uint8_t* byte = upload(Bytes{0});
  queue_fill(stream(), byte, 1);
  queue_callback(ACL_CALLBACK_BLOCK, [&] {
    EXPECT_FALSE(is_idle(stream()));
    EXPECT_EQ(download(byte, 1), Bytes{1});
  });
  queue_fill(stream(), byte, 2);
  const Background waiter([&] { EXPECT_OK(aclrtSynchronizeStream(stream())); });
  EXPECT_TRUE(waiter.blocks());
  EXPECT_OK(aclrtProcessReport(kForEver));
}

TEST_F(Callbacks, GoOnlyToTheirOwnStreamsSubscriber) {
  subscribe();
  bool ran = false;
  queue_callback(ACL_CALLBACK_NO_BLOCK, [&] { ran = true; });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  aclrtStream other = new_stream();
  on_another_thread([&] {
    EXPECT_OK(aclrtSubscribeReport(pthread_self(), other));
    EXPECT_REFUSED(aclrtProcessReport(0), ACL_ERROR_RT_REPORT_TIMEOUT, "no callback");
  });
  EXPECT_OK(aclrtProcessReport(0));
  EXPECT_TRUE(ran);
}

TEST_F(Callbacks, ThatBlockCannotBeWaitedForByTheirOwnSubscriber) {
  void* block = nullptr;
  EXPECT_OK(aclrtMallocHost(&block, 1));
  aclrtStream later = new_stream();
  aclrtEvent event = new_event();
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), later));
  EXPECT_OK(aclrtLaunchCallback(call_boxed, boxed([&] { *static_cast<char*>(block) = 1; }),
                                ACL_CALLBACK_BLOCK, later));
  EXPECT_OK(aclrtRecordEvent(event, later));
  EXPECT_OK(aclrtStreamWaitEvent(stream(), event));
  EXPECT_REFUSED(aclrtSynchronizeEvent(event), ACL_ERROR_RT_PARAM_INVALID, "ProcessReport");
  EXPECT_REFUSED(aclrtSynchronizeStream(later), ACL_ERROR_RT_PARAM_INVALID, "ProcessReport");
  EXPECT_REFUSED(aclrtSynchronizeDevice(), ACL_ERROR_RT_PARAM_INVALID, "ProcessReport");
  EXPECT_OK(aclrtFreeHost(block));
  EXPECT_OK(aclrtProcessReport(-1));
  EXPECT_OK(aclrtSynchronizeStream(stream()));
}

TEST_F(Callbacks, NeedExactlyOneSubscription) {
  const aclrtCallback never = [](void*) { ADD_FAILURE() << "a refused callback ran"; };
  const uint64_t self = pthread_self();
  EXPECT_REFUSED(aclrtLaunchCallback(never, nullptr, ACL_CALLBACK_BLOCK, stream()),
                 ACL_ERROR_RT_STREAM_NO_CB_REG, "aclrtSubscribeReport");
  EXPECT_REFUSED(aclrtProcessReport(kForEver), ACL_ERROR_RT_THREAD_SUBSCRIBE, "no stream");
  subscribe();
  EXPECT_REFUSED(aclrtSubscribeReport(self + 1, stream()), ACL_ERROR_RT_STREAM_SUBSCRIBE,
                 "already");
  EXPECT_REFUSED(aclrtUnSubscribeReport(self + 1, stream()), ACL_ERROR_RT_STREAM_SUBSCRIBE,
                 "not subscribed");
  EXPECT_REFUSED(aclrtLaunchCallback(never, nullptr, unlisted<aclrtCallbackBlockType>(2), stream()),
                 ACL_ERROR_INVALID_PARAM, "blockType");
  EXPECT_REFUSED(aclrtProcessReport(-2), ACL_ERROR_INVALID_PARAM, "timeout");
  unsubscribe();
  EXPECT_REFUSED(aclrtUnSubscribeReport(self, stream()), ACL_ERROR_RT_STREAM_SUBSCRIBE,
                 "not subscribed");
}

TEST_F(Callbacks, StillRunWhenTheSubscriptionEnds) {
  subscribe();
  std::atomic<int> calls = 0;
  // Some are due by then, and the others still queued.
  Flag first_is_due;
  queue_callback(ACL_CALLBACK_NO_BLOCK, [&] { ++calls; });
  queue_call(stream(), [&] { first_is_due.raise(); });
  for (const auto type : {ACL_CALLBACK_BLOCK, ACL_CALLBACK_NO_BLOCK, ACL_CALLBACK_BLOCK}) {
    queue_callback(type, [&] { ++calls; });
  }
  first_is_due.wait();
  unsubscribe();
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(calls, 4);
}

TEST_F(Callbacks, DestroyingTheStreamReleasesItsSubscriber) {
  aclrtStream doomed = nullptr;
  EXPECT_OK(aclrtCreateStream(&doomed));
  Flag subscribed;
  const Background subscriber([&] {
    EXPECT_OK(aclrtSubscribeReport(pthread_self(), doomed));
    subscribed.raise();
    EXPECT_REFUSED(aclrtProcessReport(kForEver), ACL_ERROR_RT_THREAD_SUBSCRIBE, "no stream");
  });
  subscribed.wait();
  EXPECT_TRUE(subscriber.blocks());
  EXPECT_OK(aclrtDestroyStream(doomed));
}

TEST_F(Callbacks, CannotWaitForTheirOwnStream) {
  in_blocking_callbacks([&] {
    constexpr aclError kStatus = ACL_ERROR_RT_PARAM_INVALID;
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_REFUSED(aclrtSynchronizeStream(stream()), kStatus, "own stream");
    EXPECT_REFUSED(aclrtSynchronizeDevice(), kStatus, "own stream");
    EXPECT_REFUSED(aclrtResetDevice(0), kStatus, "own stream");
    EXPECT_REFUSED(aclrtDestroyStream(stream()), kStatus, "own stream");
  });
}

TEST_F(Callbacks, CannotWaitForALaterEventOfTheirOwnStream) {
  aclrtEvent earlier = new_event();
  aclrtEvent later = new_event();
  EXPECT_OK(aclrtRecordEvent(earlier, stream()));
  in_blocking_callbacks([&] {
    EXPECT_OK(aclrtSynchronizeEvent(earlier));
    EXPECT_OK(aclrtRecordEvent(later, stream()));
    EXPECT_REFUSED(aclrtSynchronizeEvent(later), ACL_ERROR_RT_PARAM_INVALID, "own stream");
  });
}

TEST_F(Callbacks, MayUseOtherStreams) {
  aclrtStream other = new_stream();
  float* data = upload(Floats(2 * kLargeCount, 4));
  in_blocking_callbacks([&] {
    queue_reciprocal(other, data, data + kLargeCount, kLargeCount);
    EXPECT_OK(aclrtSynchronizeStream(other));
    EXPECT_EQ(download(data + kLargeCount, kLargeCount), Floats(kLargeCount, 0.25));
  });
}

TEST_F(Callbacks, MayFreeMemoryThatQueuedWorkStillUses) {
  constexpr size_t kSize = size_t{4} << 20;
  in_blocking_callbacks([&] {
    void* block = nullptr;
    EXPECT_OK(aclrtMallocHost(&block, kSize));
    queue_fill(stream(), static_cast<uint8_t*>(block), 1, kSize);
    EXPECT_OK(aclrtFreeHost(block));
    EXPECT_REFUSED(aclrtFreeHost(block), ACL_ERROR_INVALID_PARAM, "already freed");
  });
}

TEST_F(Callbacks, MayOverfillTheirOwnStream) {
  uint8_t* byte = upload(Bytes{0});
  in_blocking_callbacks([&] {
    for (int i = 0; i < kQueueLimit; ++i) queue_fill(stream(), byte, 1);
    queue_fill(stream(), byte, 2);
  });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download(byte, 1), Bytes{2});
}

TEST_F(Callbacks, AnExceptionBecomesAStatus) {
  const auto thrower = [] { throw std::runtime_error("out of tea"); };
  queue_call(stream(), thrower);
  EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_INTERNAL_ERROR, "out of tea");
  subscribe();
  queue_callback(ACL_CALLBACK_BLOCK, thrower);
  EXPECT_REFUSED(aclrtProcessReport(kForEver), ACL_ERROR_INTERNAL_ERROR, "out of tea");
  EXPECT_OK(aclrtSynchronizeStream(stream()));
}

}  // namespace
}  // namespace foothill::test
