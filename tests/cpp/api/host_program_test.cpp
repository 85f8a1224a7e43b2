// Living inside a program that forks, exits, has threads, and sets its own floating-point mode.
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdlib>

#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_remainder.h"
#include "api/client.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

using FloatMode = ClientTest;
using Fork = ClientTest;
using Threads = ClientTest;

// Uses a stream, an event, memory, descriptors and, if the count is large, the pool.
void expect_a_working_runtime(int64_t count, float value = 4, int device = 0) {
  Client client(device);
  float* data = client.upload(Floats(count, value));
  aclrtEvent done = client.new_event();
  queue_reciprocal(client.stream(), data, data, count);
  EXPECT_OK(aclrtRecordEvent(done, client.stream()));
  EXPECT_OK(aclrtSynchronizeEvent(done));
  EXPECT_EQ(Client::download(data, count), Floats(count, 1 / value));
}

void round_up_and_flush_subnormals() {
  std::fenv_t mode;
  std::fesetround(FE_UPWARD);
  std::fegetenv(&mode);
#ifdef __x86_64__
  mode.__mxcsr |= 0x8040U;
#else
  mode.__fpcr |= 1U << 24U;
#endif
  std::fesetenv(&mode);
}

bool rounds_up_and_flushes_subnormals() {
  const volatile float tiny = 0x1p-126F;
  return 1 + tiny > 1 && std::bit_cast<uint32_t>(tiny / 2) == 0;
}

TEST_F(FloatMode, OfTheProgramHasNoEffectAndIsKept) {
  // Subnormal in, subnormal out, and a quotient that rounds down.
  const Floats inputs{0x1p-127F, 0x1p127F, 25};
  const Floats outputs{0x1p127F, 0x1p-127F, 0.04F};
  for (const int64_t count : {int64_t{3}, kLargeCount}) {
    Floats values;
    Floats expected;
    for (int64_t i = 0; i < count; ++i) {
      values.push_back(inputs[i % 3]);
      expected.push_back(outputs[i % 3]);
    }
    float* data = upload(values);
    on_another_thread([&] {
      round_up_and_flush_subnormals();
      queue_reciprocal(stream(), data, data, count);
      EXPECT_OK(aclrtSynchronizeStream(stream()));
      EXPECT_TRUE(rounds_up_and_flushes_subnormals());
    });
    EXPECT_EQ(download(data, count), expected);
  }
}

TEST_F(FloatMode, DoesNotReachScalarsOrHelpers) {
  float* data = upload(Floats{1});
  on_another_thread([&] {
    round_up_and_flush_subnormals();
    double dividend = 0x1.00001p-140;
    aclScalar* self = aclCreateScalar(&dividend, ACL_DOUBLE);
    aclOpExecutor* executor =
        prepare(aclnnRemainderScalarTensorGetWorkspaceSize, self, tensor(data, 1), tensor(data, 1));
    EXPECT_OK(aclnnRemainderScalarTensor(nullptr, 0, executor, stream()));
    EXPECT_OK(aclDestroyScalar(self));
    EXPECT_EQ(aclFloatToFloat16(0x1.1p-24F), 1);
    EXPECT_TRUE(rounds_up_and_flushes_subnormals());
  });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download(data, 1), Floats{0x1p-140F});
}

TEST_F(FloatMode, TrapsOfTheProgramDoNotFire) {
  float* data = upload(Floats{0});
  on_another_thread([&] {
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    queue_reciprocal(stream(), data, data, 1);
    EXPECT_OK(aclrtSynchronizeStream(stream()));
  });
  EXPECT_EQ(download(data, 1), Floats{std::numeric_limits<float>::infinity()});
}

TEST_F(Fork, TheChildsStreamsAndPoolWork) {
  float* data = upload(Floats(kLargeCount, 4));
  queue_reciprocal(stream(), data, data, kLargeCount);
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  in_forked_child([&] {
    queue_call(stream(), [] {});
    queue_reciprocal(stream(), data, data, kLargeCount);
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(download(data, kLargeCount), Floats(kLargeCount, 4));
  });
}

TEST_F(Fork, QueuedWorkRunsOnlyInTheParent) {
  uint8_t* bytes = upload(Bytes{0, 0});
  Gate gate(stream());
  queue_fill(stream(), bytes, 1);
  in_forked_child([&] {
    queue_fill(stream(), bytes + 1, 2);
    EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_DEVICE_TASK_ABORT, "fork");
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(download(bytes, 2), (Bytes{0, 2}));
  });
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download(bytes, 2), (Bytes{1, 0}));
}

TEST_F(Fork, CallbacksThatWereDueDoNotRunInTheChild) {
  bool ran = false;
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream()));
  EXPECT_OK(
      aclrtLaunchCallback(call_boxed, boxed([&] { ran = true; }), ACL_CALLBACK_NO_BLOCK, stream()));
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  in_forked_child([&] {
    EXPECT_OK(aclrtDestroyStream(stream()));
    EXPECT_FALSE(ran);
  });
  EXPECT_OK(aclrtProcessReport(0));
  EXPECT_TRUE(ran);
}

TEST_F(Fork, TheChildWorksWhateverOtherThreadsWereDoing) {
  if (kForkNeedsQuiet) GTEST_SKIP() << "the sanitizer itself may hang in the child";
  std::atomic<bool> done = false;
  const Background busy([&] {
    on_threads(2, [&](int) {
      while (!done) expect_a_working_runtime(1);
    });
  });
  for (int i = 0; i < 100 && !HasFailure(); ++i) {
    in_forked_child([] { expect_a_working_runtime(1); });
  }
  done = true;
}

TEST(Exit, IsCleanWithWorkRunningAndWorkHeldUp) {
  in_fresh_process({}, [] {
    // Nothing is released, as in a program that just leaves.
    static auto* const client = new Client;
    float* data = client->upload(Floats(kLargeCount, 4));
    aclrtStream held = client->new_stream();
    queue_call(held, [] { Flag().wait(); });
    for (int i = 0; i < 1000; ++i) {
      queue_reciprocal(i % 2 == 0 ? held : client->stream(), data, data, kLargeCount);
    }
    EXPECT_FALSE(is_idle(held));
  });
}

TEST(Exit, HandlersMayStillUseTheRuntime) {
  in_fresh_process({}, [] {
    // Registered first, so that it runs after anything that the library registers.
    std::atexit([] {
      expect_a_working_runtime(kLargeCount);
      if (testing::Test::HasFailure()) _exit(EXIT_FAILURE);
    });
    expect_a_working_runtime(kLargeCount);
  });
}

// On CUDA, such a handler runs after that has shut down.
TEST(Exit, HandlersMayStillWaitAndRelease) {
  in_fresh_process({}, [] {
    static Client* client = nullptr;
    static void* block = nullptr;
    static std::array<aclrtEvent, 2> events{};
    std::atexit([] {
      float elapsed = 0;
      EXPECT_OK(aclrtSynchronizeEvent(events[1]));
      EXPECT_OK(aclrtEventElapsedTime(&elapsed, events[0], events[1]));
      EXPECT_GT(elapsed, 0);
      EXPECT_EQ(aclrtSynchronizeStream(client->stream()), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
      EXPECT_OK(aclrtFreeHost(block));
      for (aclrtEvent event : events) EXPECT_OK(aclrtDestroyEvent(event));
      delete client;
      if (testing::Test::HasFailure()) _exit(EXIT_FAILURE);
    });
    client = new Client;
    EXPECT_OK(aclrtMallocHost(&block, 64));
    float* data = client->upload(Floats(kLargeCount, 4));
    for (aclrtEvent& event : events) {
      EXPECT_OK(aclrtCreateEvent(&event));
      queue_reciprocal(client->stream(), data, data, kLargeCount);
      client->queue_fault(client->stream(), 2);
      EXPECT_OK(aclrtRecordEvent(event, client->stream()));
    }
  });
}

// These programs call exit from a signal handler on purpose. That is not async-signal-safe, and
// ThreadSanitizer would report it. A fresh process reads the options anew.
void in_process_that_exits_from_a_handler(const std::function<void()>& body) {
  const char* given = std::getenv("TSAN_OPTIONS");
  const std::string options = given != nullptr ? given : "";
  setenv("TSAN_OPTIONS", (options + " report_signal_unsafe=0").c_str(), 1);
  in_fresh_process({}, body);
  setenv("TSAN_OPTIONS", options.c_str(), 1);
}

TEST(Exit, FromASignalHandlerInTheMiddleOfACallLetsDestructorsRelease) {
  in_process_that_exits_from_a_handler([] {
    static auto* const client = new Client;
    static void* block = nullptr;
    EXPECT_OK(aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    std::atexit([] {
      EXPECT_REFUSED(aclrtSynchronizeDevice(), ACL_ERROR_RT_PARAM_INVALID, "a signal handler");
      EXPECT_OK(aclrtFree(block));
      EXPECT_OK(aclrtDestroyStream(client->stream()));
      EXPECT_OK(aclrtResetDevice(0));
      if (testing::Test::HasFailure()) _exit(EXIT_FAILURE);
    });
    std::signal(SIGSEGV, [](int) { std::exit(EXIT_SUCCESS); });
    void* closed = mmap(nullptr, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    aclrtGetDeviceCount(static_cast<uint32_t*>(closed));
    _exit(EXIT_FAILURE);
  });
}

TEST(Exit, FromASignalHandlerDuringAWaitLetsDestructorsWaitToo) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer defers the signal until the wait has taken its lock again";
#endif
  in_process_that_exits_from_a_handler([] {
    static auto* const client = new Client;
    static uint8_t* byte = client->upload(Bytes{0});
    static auto* const gate = new Gate(client->stream());
    queue_fill(client->stream(), byte, 1);
    std::atexit([] {
      gate->open();
      EXPECT_OK(aclrtSynchronizeStream(client->stream()));
      EXPECT_EQ(Client::download(byte, 1), Bytes{1});
      if (testing::Test::HasFailure()) _exit(EXIT_FAILURE);
    });
    std::signal(SIGUSR1, [](int) { std::exit(EXIT_SUCCESS); });
    std::thread([waiter = pthread_self()] {
      await_quiet();
      pthread_kill(waiter, SIGUSR1);
    }).detach();
    aclrtSynchronizeStream(client->stream());
    _exit(EXIT_FAILURE);
  });
}

TEST_F(Threads, OfTheRuntimeTakeNoneOfTheProgramsSignals) {
  sigset_t blocked;
  sigemptyset(&blocked);
  queue_call(stream(), [&] { pthread_sigmask(SIG_BLOCK, nullptr, &blocked); });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(sigismember(&blocked, SIGINT), 1);
  EXPECT_EQ(sigismember(&blocked, SIGSEGV), 0);
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  EXPECT_EQ(sigismember(&blocked, SIGINT), 0);
}

TEST(FirstCalls, MayComeFromManyThreadsAtOnce) {
  in_fresh_process({}, [] { on_threads(8, [](int) { expect_a_working_runtime(kLargeCount); }); });
}

TEST_F(Threads, EachGetTheirOwnResults) {
  on_threads(8, [](int thread) {
    for (int round = 0; round < 100; ++round) {
      expect_a_working_runtime(round % 25 == 0 ? kLargeCount : 1 + round,
                               static_cast<float>(1 + thread + 8 * round), thread % 2);
    }
  });
}

TEST_F(Threads, MayShareAStreamAndARepeatableExecutor) {
  constexpr int64_t kCount = 20'000;
  float* data = upload(Floats(kCount, 4));
  aclOpExecutor* executor = prepare(aclnnInplaceReciprocalGetWorkspaceSize, tensor(data, kCount));
  EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
  int calls = 0;
  on_threads(5, [&](int) {
    for (int round = 0; round < 201; ++round) {
      EXPECT_OK(aclnnInplaceReciprocal(nullptr, 0, executor, stream()));
      if (round % 20 == 0) queue_call(stream(), [&] { ++calls; });
      if (round % 7 == 0) EXPECT_OK(aclrtSynchronizeStream(stream()));
    }
  });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
  EXPECT_EQ(calls, 5 * 11);
  EXPECT_EQ(download(data, kCount), Floats(kCount, 0.25));
}

TEST_F(Threads, ReleaseOneThingOnlyOnce) {
  for (int round = 0; round < 50; ++round) {
    aclrtStream doomed = nullptr;
    void* block = nullptr;
    EXPECT_OK(aclrtCreateStream(&doomed));
    EXPECT_OK(aclrtMallocHost(&block, 1));
    std::atomic<int> successes = 0;
    on_threads(4, [&](int) {
      for (const aclError status : {aclrtDestroyStream(doomed), aclrtFreeHost(block)}) {
        successes += status == ACL_SUCCESS ? 1 : 0;
      }
    });
    EXPECT_EQ(successes, 2);
  }
}

}  // namespace
}  // namespace foothill::test
