// A fault is reported by some call, or else printed.
#include <pthread.h>

#include "api/client.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

using Faults = ClientTest;

constexpr aclError kBadIndex = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;

std::string printed_by(const std::function<void()>& calls) {
  testing::internal::CaptureStderr();
  calls();
  return testing::internal::GetCapturedStderr();
}

void expect_one_line_about(const std::string& printed, std::string_view cause) {
  EXPECT_EQ(std::ranges::count(printed, '\n'), 1) << printed;
  EXPECT_NE(printed.find("507035, and no call has reported it: aclnnTake"), std::string::npos);
  EXPECT_NE(printed.find(cause), std::string::npos) << printed;
}

TEST_F(Faults, OfADestroyedStreamGoToItsDevice) {
  for (const auto destroy : {aclrtDestroyStream, aclrtDestroyStreamForce}) {
    aclrtStream doomed = nullptr;
    EXPECT_OK(aclrtCreateStream(&doomed));
    queue_fault(doomed);
    EXPECT_OK(destroy(doomed));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_REFUSED(aclrtSynchronizeDevice(), kBadIndex, "aclnnTake");
    EXPECT_OK(aclrtSynchronizeDevice());
  }
}

TEST_F(Faults, OfWorkThatOutlivesItsStreamGoToItsDevice) {
  aclrtStream doomed = nullptr;
  EXPECT_OK(aclrtCreateStream(&doomed));
  Gate gate(doomed);
  queue_fault(doomed);
  EXPECT_OK(aclrtDestroyStreamForce(doomed));
  gate.open();
  EXPECT_REFUSED(aclrtSynchronizeDevice(), kBadIndex, "aclnnTake");
}

TEST_F(Faults, OfADestroyedContextGoToItsDevice) {
  aclrtContext context = nullptr;
  EXPECT_OK(aclrtCreateContext(&context, 0));
  queue_fault(nullptr);
  EXPECT_OK(aclrtDestroyContext(context));
  EXPECT_REFUSED(aclrtSynchronizeDevice(), kBadIndex, "aclnnTake");
}

TEST_F(Faults, StayWithAStreamThatOutlivesItsContext) {
  aclrtContext context = nullptr;
  EXPECT_OK(aclrtCreateContext(&context, 0));
  aclrtStream survivor = new_stream();
  queue_fault(survivor);
  EXPECT_OK(aclrtDestroyContext(context));
  EXPECT_REFUSED(aclrtSynchronizeStream(survivor), kBadIndex, "aclnnTake");
}

TEST_F(Faults, ThatADevicesSynchronisationCannotReturnArePrinted) {
  queue_fault(stream(), 41);
  queue_fault(new_stream(), 42);
  expect_one_line_about(
      printed_by([] { EXPECT_REFUSED(aclrtSynchronizeDevice(), kBadIndex, "is 41"); }), "is 42");
}

TEST_F(Faults, ThatAResetDropsArePrinted) {
  queue_fault(stream(), 41);
  expect_one_line_about(printed_by([] { EXPECT_OK(aclrtResetDevice(0)); }), "is 41");
  EXPECT_EQ(printed_by([] { EXPECT_OK(aclrtResetDevice(0)); }), "");
}

void end_with_a_fault(bool finalises) {
  EXPECT_OK(aclInit(nullptr));
  static auto* const client = new Client;
  aclrtEvent done = client->new_event();
  client->queue_fault(client->stream(), 41);
  EXPECT_OK(aclrtRecordEvent(done, client->stream()));
  EXPECT_OK(aclrtSynchronizeEvent(done));
  if (finalises) EXPECT_OK(aclFinalize());
  finalises ? _exit(0) : std::exit(0);
}

TEST(UnreportedFaults, ArePrintedOnceWhenTheProgramFinalisesOrExits) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  for (const bool finalises : {true, false}) {
    EXPECT_EXIT(end_with_a_fault(finalises), testing::ExitedWithCode(0),
                "^foothill: [^\n]*no call has reported it: aclnnTake[^\n]* is 41[^\n]*\n$");
  }
}

// torch-npu gives its queue's thread that name.
void on_the_task_queue(const std::function<void()>& call) {
  on_another_thread([&] {
    pthread_setname_np(pthread_self(), "acl_thread");
    EXPECT_OK(aclrtSetDevice(0));
    call();
  });
}

TEST(TaskQueue, FailsEveryLaterWaitAndCopyOnceALaunchHasFailedOnIt) {
  in_fresh_process({}, [] {
    static auto* const client = new Client;
    float* data = client->upload(Floats{1});
    on_the_task_queue([] {
      void* too_much = nullptr;
      EXPECT_NE(aclrtMalloc(&too_much, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    });
    EXPECT_NE(aclrtRecordEvent(nullptr, client->stream()), ACL_SUCCESS);
    EXPECT_OK(aclrtSynchronizeDevice());

    on_the_task_queue([] { EXPECT_NE(aclrtRecordEvent(nullptr, nullptr), ACL_SUCCESS); });
    constexpr aclError kDropped = ACL_ERROR_RT_INTERNAL_ERROR;
    float value = 0;
    EXPECT_REFUSED(aclrtSynchronizeDevice(), kDropped, "The failure was: aclrtRecordEvent: ");
    EXPECT_REFUSED(aclrtSynchronizeStream(client->stream()), kDropped, "TASK_QUEUE_ENABLE=0");
    EXPECT_REFUSED(aclrtSynchronizeEvent(client->new_event()), kDropped, "stale");
    EXPECT_REFUSED(aclrtMemcpy(&value, 4, data, 4, ACL_MEMCPY_DEVICE_TO_HOST), kDropped, "stale");
  });
}

}  // namespace
}  // namespace foothill::test
