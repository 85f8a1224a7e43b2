// Devices and contexts.
#include "api/client.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

using Devices = ClientTest;
using Contexts = ClientTest;

aclrtContext current_context() {
  aclrtContext context = nullptr;
  EXPECT_OK(aclrtGetCurrentContext(&context));
  return context;
}

int32_t current_device() {
  int32_t device = -1;
  EXPECT_OK(aclrtGetDevice(&device));
  return device;
}

aclrtContext create_context(int device) {
  aclrtContext context = nullptr;
  EXPECT_OK(aclrtCreateContext(&context, device));
  return context;
}

TEST_F(Devices, ThatDoNotExistAreRefused) {
  constexpr aclError kStatus = ACL_ERROR_RT_INVALID_DEVICEID;
  for (const int32_t id : {-1, 2, 64, INT32_MAX, INT32_MIN}) {
    const std::string cause = "is " + std::to_string(id);
    aclrtContext context = nullptr;
    int32_t reachable = 0;
    EXPECT_REFUSED(aclrtSetDevice(id), kStatus, cause);
    EXPECT_REFUSED(aclrtResetDevice(id), kStatus, cause);
    EXPECT_REFUSED(aclrtResetDeviceForce(id), kStatus, cause);
    EXPECT_REFUSED(aclrtCreateContext(&context, id), kStatus, cause);
    EXPECT_REFUSED(aclrtGetPrimaryCtxState(id, nullptr, &reachable), kStatus, cause);
    EXPECT_REFUSED(aclrtDeviceCanAccessPeer(&reachable, id, 0), kStatus, cause);
    EXPECT_REFUSED(aclrtDeviceCanAccessPeer(&reachable, 0, id), kStatus, cause);
    EXPECT_REFUSED(aclrtDeviceEnablePeerAccess(id, 0), kStatus, cause);
    EXPECT_REFUSED(aclrtDeviceDisablePeerAccess(id), kStatus, cause);
    EXPECT_EQ(current_device(), 0);
  }
}

TEST_F(Devices, ReachEachOthersMemory) {
  float* data = upload(Floats{4});
  const Client peer(1);
  int32_t reachable = 0;
  EXPECT_OK(aclrtDeviceCanAccessPeer(&reachable, 1, 0));
  EXPECT_EQ(reachable, 1);
  EXPECT_REFUSED(aclrtDeviceEnablePeerAccess(0, 1), ACL_ERROR_INVALID_PARAM, "flags");
  EXPECT_OK(aclrtDeviceEnablePeerAccess(0, 0));
  queue_reciprocal(peer.stream(), data, data, 1);
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_OK(aclrtDeviceDisablePeerAccess(0));
  EXPECT_EQ(download(data, 1), Floats{0.25});
}

TEST_F(Devices, SynchroniseTheirOwnStreamsOnly) {
  queue_fault(new_stream());
  const Client other(1);
  Gate gate(stream());
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_OK(aclrtSetDevice(0));
  EXPECT_REFUSED(aclrtSynchronizeDeviceWithTimeout(0), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "in time");
  EXPECT_REFUSED(aclrtSynchronizeDeviceWithTimeout(-2), ACL_ERROR_INVALID_PARAM, "timeout");
  gate.expect_to_hold([] {
    EXPECT_REFUSED(aclrtSynchronizeDevice(), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "aclnnTake");
  });
  EXPECT_OK(aclrtSynchronizeDeviceWithTimeout(0));
}

TEST_F(Devices, AResetWaitsDropsFaultsAndLeavesHandlesUsable) {
  uint8_t* byte = upload(Bytes{0});
  aclrtEvent event = new_event();
  for (const auto reset : {aclrtResetDevice, aclrtResetDeviceForce}) {
    Gate gate(stream());
    queue_fault(stream());
    gate.expect_to_hold([&] { EXPECT_OK(reset(0)); });
    queue_fill(stream(), byte, 1);
    EXPECT_OK(aclrtRecordEvent(event, stream()));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(download(byte, 1), Bytes{1});
  }
}

TEST(PrimaryContext, IsActiveOnceItsDeviceIsSet) {
  in_fresh_process({}, [] {
    uint32_t flags = 1;
    int32_t active = -1;
    create_context(0);
    EXPECT_OK(aclrtGetPrimaryCtxState(0, &flags, &active));
    EXPECT_EQ(flags, 0U);
    EXPECT_EQ(active, 0);
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtGetPrimaryCtxState(0, nullptr, &active));
    EXPECT_EQ(active, 1);
    EXPECT_REFUSED(aclrtGetPrimaryCtxState(0, &flags, nullptr), ACL_ERROR_INVALID_PARAM,
                   "active is null");
  });
}

TEST(AbandonedStreams, DoNotCountTowardsTheLimitAfterAResetOrTheEndOfTheirContext) {
  in_fresh_process({}, [] {
    constexpr int kMoreThanTheLimit = 17'000;
    aclrtStream first = nullptr;
    aclrtStream stream = nullptr;
    for (int round = 0; round < kMoreThanTheLimit && !testing::Test::HasFailure(); ++round) {
      aclrtContext context = nullptr;
      EXPECT_OK(aclrtSetDevice(0));
      EXPECT_OK(aclrtCreateStream(round == 0 ? &first : &stream));
      EXPECT_OK(aclrtResetDevice(0));
      EXPECT_OK(aclrtCreateContext(&context, 0));
      EXPECT_OK(aclrtCreateStream(&stream));
      EXPECT_OK(aclrtDestroyContext(context));
    }
    bool ran = false;
    queue_call(first, [&] { ran = true; });
    EXPECT_OK(aclrtSynchronizeStream(first));
    EXPECT_TRUE(ran);
    for (aclrtStream each : {first, stream}) EXPECT_OK(aclrtDestroyStream(each));
    EXPECT_REFUSED(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT, "stream");
  });
}

TEST_F(Devices, AResetOnAnotherThreadKeepsAStreamsWorkInOrder) {
  std::atomic<bool> done = false;
  const Background resetter([&] {
    while (!done) EXPECT_OK(aclrtResetDevice(0));
  });
  int next = 0;
  for (int round = 0; round < 2000; ++round) {
    queue_call(stream(), [&next, round] { EXPECT_EQ(next++, round); });
    if (round % 3 == 0) EXPECT_OK(aclrtSynchronizeStream(stream()));
  }
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  done = true;
  EXPECT_EQ(next, 2000);
}

TEST_F(Devices, AResetKeepsASubscription) {
  bool ran = false;
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream()));
  EXPECT_OK(aclrtResetDevice(0));
  EXPECT_OK(
      aclrtLaunchCallback(call_boxed, boxed([&] { ran = true; }), ACL_CALLBACK_BLOCK, stream()));
  EXPECT_OK(aclrtProcessReport(-1));
  EXPECT_TRUE(ran);
}

TEST_F(Contexts, AreCurrentPerThread) {
  aclrtContext of_device_0 = current_context();
  on_another_thread([&] {
    EXPECT_OK(aclrtSetDevice(1));
    EXPECT_EQ(current_device(), 1);
    EXPECT_NE(current_context(), of_device_0);
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_EQ(current_context(), of_device_0);
    aclrtContext own = create_context(1);
    EXPECT_EQ(current_context(), own);
    on_another_thread([&] {
      EXPECT_OK(aclrtSetCurrentContext(own));
      EXPECT_EQ(current_device(), 1);
    });
    EXPECT_OK(aclrtDestroyContext(own));
  });
  EXPECT_EQ(current_context(), of_device_0);
}

TEST_F(Contexts, AreNeededOnlyWhereADeviceIsImplied) {
  float* data = upload(Floats{4});
  aclrtEvent event = new_event();
  on_another_thread([&] {
    constexpr aclError kStatus = ACL_ERROR_RT_CONTEXT_NULL;
    const char* cause = "no context";
    int32_t device = 0;
    size_t size = 0;
    void* result = nullptr;
    EXPECT_REFUSED(aclrtGetDevice(&device), kStatus, cause);
    EXPECT_REFUSED(aclrtGetCurrentContext(&result), kStatus, cause);
    EXPECT_REFUSED(aclrtMalloc(&result, 1, ACL_MEM_MALLOC_HUGE_FIRST), kStatus, cause);
    EXPECT_REFUSED(aclrtGetMemInfo(ACL_HBM_MEM, &size, &size), kStatus, cause);
    EXPECT_REFUSED(aclrtSynchronizeDevice(), kStatus, cause);
    EXPECT_REFUSED(aclrtCreateStream(&result), kStatus, cause);
    EXPECT_REFUSED(aclrtCreateEvent(&result), kStatus, cause);
    EXPECT_REFUSED(aclrtSynchronizeStream(nullptr), kStatus, cause);
    EXPECT_EQ(result, nullptr);

    EXPECT_OK(aclrtMallocHost(&result, 1));
    EXPECT_OK(aclrtFreeHost(result));
    queue_reciprocal(stream(), data, data, 1);
    EXPECT_OK(aclrtRecordEvent(event, stream()));
    EXPECT_OK(aclrtSynchronizeEvent(event));
    EXPECT_EQ(download(data, 1), Floats{0.25});
  });
}

TEST_F(Contexts, EachHaveADefaultStreamThatDestroyingWaitsFor) {
  aclrtContext context = create_context(0);
  Gate gate(nullptr);
  EXPECT_FALSE(is_idle(nullptr));
  EXPECT_OK(aclrtSetDevice(0));
  EXPECT_TRUE(is_idle(nullptr));
  gate.expect_to_hold([&] { EXPECT_OK(aclrtDestroyContext(context)); });
}

TEST_F(Contexts, AreOutlivedByTheirStreams) {
  aclrtContext context = create_context(1);
  aclrtStream survivor = new_stream();
  uint8_t* byte = upload(Bytes{0});
  EXPECT_OK(aclrtDestroyContext(context));
  queue_fill(survivor, byte, 1);
  EXPECT_OK(aclrtSynchronizeStream(survivor));
  EXPECT_EQ(download(byte, 1), Bytes{1});
}

TEST_F(Contexts, DestroyedByAnotherThreadAreRefused) {
  aclrtContext context = create_context(0);
  on_another_thread([&] { EXPECT_OK(aclrtDestroyContext(context)); });
  EXPECT_REFUSED(aclrtSynchronizeStream(nullptr), ACL_ERROR_RT_CONTEXT_NULL, "destroyed");
}

TEST(DefaultContext, TakesOverFromADestroyedOneOnceItExists) {
  in_fresh_process({}, [] {
    EXPECT_OK(aclrtDestroyContext(create_context(1)));
    EXPECT_REFUSED(aclrtSynchronizeDevice(), ACL_ERROR_RT_CONTEXT_NULL, "no context");
    EXPECT_OK(aclrtSetDevice(1));
    aclrtContext standing = current_context();
    EXPECT_OK(aclrtDestroyContext(create_context(1)));
    EXPECT_EQ(current_context(), standing);
    EXPECT_REFUSED(aclrtDestroyContext(standing), ACL_ERROR_RT_PARAM_INVALID, "default context");
  });
}

}  // namespace
}  // namespace foothill::test
