// What the host does to memory: missing-sync, host-access and host-pointer.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iterator>

#include "check/checked_run.h"

namespace foothill::test {
namespace {

const Lines kMissingSync{"error missing-sync"};
const Lines kHostPointer{"error host-pointer"};

TEST(MissingSync, IsFoundInACopyOfAQueuedResult) {
  const Report report = expect_findings(kMissingSync, [](Client& client, bool flawed) {
    float* out = blank(client);
    queue_reciprocal(client.stream(), ones(client), out, kCount);
    if (!flawed) synchronize(client.stream());
    Client::download(out, kCount);
  });
  EXPECT_TRUE(report.says("aclrtMemcpy reads src while aclnnReciprocal on stream 1"))
      << report.text;
}

TEST(MissingSync, IsFoundInACopyOverAQueuedInput) {
  expect_findings(kMissingSync, [](Client& client, bool flawed) {
    float* in = ones(client);
    queue_reciprocal(client.stream(), in, blank(client), kCount);
    flawed ? Client::overwrite(in, Floats{2}) : void(Client::download(in, 1));
  });
}

TEST(MissingSync, IsFoundInAReadOfAPinnedTarget) {
  const Report report = expect_findings(kMissingSync, [](Client& client, bool flawed) {
    float* pinned = allocate_pinned(8);
    queue_copy(client.stream(), pinned, ones(client), 8, ACL_MEMCPY_DEVICE_TO_HOST);
    if (flawed) load(pinned);
    synchronize(client.stream());
    EXPECT_EQ(load(pinned + 1), 1);
    EXPECT_OK(aclrtFreeHost(pinned));
  });
  EXPECT_EQ(report.field("/memory/kind"), "pinned");
  EXPECT_EQ(report.field("/calls/0/call"), "null");
}

TEST(MissingSync, IsFoundInAWriteToAPinnedSource) {
  expect_findings(kMissingSync, [](Client& client, bool flawed) {
    float* pinned = allocate_pinned(kBytes);
    queue_copy(client.stream(), blank(client), pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
    flawed ? store(pinned + 5, 1) : void(load(pinned + 5));
    synchronize(client.stream());
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(MissingSync, IsFoundInAWriteToAPinnedSourceThatFillsNoPage) {
  // A small copy, and each end of a large one.
  for (const auto& [count, changed] : {std::pair(10, 5), {50'000, 1}, {50'000, 50'000}}) {
    expect_findings(kMissingSync, [count = count, changed = changed](Client& client, bool flawed) {
      float* pinned = allocate_pinned(100 * kBytes);
      queue_copy(client.stream(), blank(client, count), pinned + 1, count * sizeof(float),
                 ACL_MEMCPY_HOST_TO_DEVICE);
      store(pinned + (flawed ? changed : count + 1), 7);
      synchronize(client.stream());
      store(pinned + changed, 8);
      EXPECT_OK(aclrtFreeHost(pinned));
    });
  }
}

TEST(MissingSync, LetsWorkAndCallbacksChangeASmallPinnedSourceInOrder) {
  expect_quiet([](Client& client) {
    float* pinned = allocate_pinned(kBytes);
    float* large = ones(client, kLargeCount);
    float* target = blank(client);
    const auto upload = [&] {
      queue_copy(client.stream(), target, pinned, 8, ACL_MEMCPY_HOST_TO_DEVICE);
    };
    for (int i = 0; i < 50; ++i) queue_reciprocal(client.stream(), large, large, kLargeCount);
    upload();
    queue_copy(client.stream(), pinned, large, 8, ACL_MEMCPY_DEVICE_TO_HOST);
    upload();
    synchronize(client.stream());
    upload();
    Gate gate(client.stream());
    queue_call(client.stream(), [&] { store(pinned, 3); });
    upload();
    gate.open();
    synchronize(client.stream());
    EXPECT_EQ(Client::download(target, 2), (Floats{3, 1}));
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(MissingSync, IsFoundUnderOverlappingCopiesButNotBetweenThem) {
  expect_findings(kMissingSync, [](Client& client, bool flawed) {
    const int64_t page = sysconf(_SC_PAGESIZE) / int64_t{sizeof(float)};
    float* pinned = allocate_pinned(8 * page * sizeof(float));
    for (const int64_t first : {5, 1, 0}) {
      queue_copy(client.stream(), blank(client, 2 * page), pinned + first * page,
                 2 * page * sizeof(float), ACL_MEMCPY_HOST_TO_DEVICE);
    }
    store(pinned + (flawed ? 2 : 3) * page, 1);
    synchronize(client.stream());
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

void expect_system_call_to_fill(float* data) {
  const int zeros = open("/dev/zero", O_RDONLY);
  EXPECT_EQ(read(zeros, data, sizeof *data), sizeof *data);
  close(zeros);
}

TEST(MissingSync, LeavesTheRestOfAPinnedBufferUsable) {
  expect_quiet([](Client& client) {
    constexpr int64_t kHalf = 50'001;
    float* pinned = allocate_pinned(2 * kHalf * sizeof(float));
    queue_copy(client.stream(), pinned, ones(client, kHalf), kHalf * sizeof(float),
               ACL_MEMCPY_DEVICE_TO_HOST);
    expect_system_call_to_fill(pinned + kHalf);
    synchronize(client.stream());
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(MissingSync, LetsACallbackUseWhatLaterWorkWillUse) {
  expect_quiet([](Client& client) {
    float* pinned = allocate_pinned(kBytes);
    float* data = ones(client);
    Gate gate(client.stream());
    queue_copy(client.stream(), pinned, data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    queue_call(client.stream(), [&] {
      EXPECT_OK(aclrtSetDevice(0));
      expect_system_call_to_fill(pinned);
      EXPECT_EQ(Client::download(data, 1), Floats{1});
    });
    queue_copy(client.stream(), data, pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
    gate.open();
    synchronize(client.stream());
    EXPECT_EQ(Client::download(data, 2), (Floats{0, 1}));
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(MissingSync, IsFoundBehindACallbackThatIsSlow) {
  expect_findings(kMissingSync, [](Client& client, bool flawed) {
    float* data = ones(client);
    Gate gate(client.stream());
    queue_reciprocal(client.stream(), data, data, kCount / 2);
    Client::download(data + (flawed ? 0 : kCount / 2), 1);
  });
}

TEST(HostAccess, IsFoundAndTheProgramGoesOn) {
  const Report report = expect_findings({"error host-access"}, [](Client& client, bool flawed) {
    float* data = client.upload(Floats(kLargeCount, 2));
    for (int round = 0; round < 2; ++round) {
      flawed ? store(data + 70'000, 8 * load(data + 70'000))
             : Client::overwrite(data + 70'000, Floats{8 * Client::download(data + 70'000, 1)[0]});
      queue_reciprocal(client.stream(), data, data, kLargeCount);
      synchronize(client.stream());
    }
    EXPECT_EQ(Client::download(data + 69'999, 3), (Floats{2, 2, 2}));
  });
  EXPECT_EQ(report.field("/memory/begin"), "280000");
}

TEST(HostAccess, IsFoundOnAThreadWithASmallSignalStack) {
  expect_findings({"error host-access"}, [](Client& client, bool flawed) {
    static Bytes room(32 * 1024);
    const stack_t stack{room.data(), 0, room.size()};
    stack_t before{};
    ASSERT_EQ(sigaltstack(&stack, &before), 0);
    float* data = ones(client);
    EXPECT_EQ(flawed ? load(data) : Client::download(data, 1)[0], 1);
    sigaltstack(&before, nullptr);
  });
}

TEST(HostAccess, LeavesOtherFaultsToTheProgram) {
  const auto crash_with = [](void (*handler)(int)) {
    return run_program([&] {
      std::signal(SIGSEGV, handler);
      const Client client;
      load(static_cast<float*>(mmap(nullptr, 4, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
    });
  };
  EXPECT_EQ(crash_with(SIG_DFL).status, 128 + SIGSEGV);
  const Report handled = crash_with([](int /*signal*/) { _exit(7); });
  EXPECT_EQ(handled.status, 7);
  EXPECT_EQ(handled.text, "");
}

TEST(HostAccess, IsFoundOnAThreadThatStartsWithSignalsBlocked) {
  expect_findings({"error host-access"}, [](Client& client, bool flawed) {
    float* data = ones(client);
    on_another_thread([&] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      EXPECT_OK(aclrtSetDevice(0));
      EXPECT_EQ(flawed ? load(data) : Client::download(data, 1)[0], 1);
    });
  });
}

TEST(HostAccess, IsFoundDespiteALaterCrashHandler) {
  for (const bool is_put_back : {false, true}) {
    expect_findings({"error host-access"}, [&](Client& client, bool flawed) {
      const auto before = std::signal(SIGSEGV, [](int /*signal*/) { _exit(7); });
      if (is_put_back) std::signal(SIGSEGV, before);
      float* data = ones(client);
      EXPECT_EQ(flawed ? load(data) : Client::download(data, 1)[0], 1);
    });
  }
}

TEST(HostAccess, PassesOtherFaultsOnceThroughALaterHandlerThatChains) {
  const Report report = run_program([] {
    std::signal(SIGSEGV, [](int /*signal*/) { _exit(7); });
    Client client;
    static struct sigaction before;
    struct sigaction later {};
    later.sa_flags = SA_SIGINFO;
    later.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
      if (write(STDERR_FILENO, "later\n", 6) == 6) before.sa_sigaction(signal, info, context);
    };
    sigaction(SIGSEGV, &later, &before);
    ones(client);
    load(static_cast<float*>(mmap(nullptr, 4, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
  });
  EXPECT_EQ(report.status, 7);
  EXPECT_EQ(report.text, "later\n");
}

TEST(HostAccess, IsOutOfBoundsOnThePageAfterPinnedMemory) {
  const size_t page = sysconf(_SC_PAGESIZE);
  for (const size_t size : {size_t{16}, page}) {
    expect_findings({"error out-of-bounds"}, [&](Client& /*client*/, bool flawed) {
      float* pinned = allocate_pinned(size);
      store(pinned, 5);
      const size_t position = (flawed ? page : size - 1) / sizeof(float);
      store(pinned + position, 1);
      EXPECT_EQ(load(pinned), 5);
      EXPECT_OK(aclrtFreeHost(pinned));
    });
  }
}

int64_t count_mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

TEST(HostAccess, IsStillFoundAfterMorePinnedBlocksThanCanBeGuarded) {
  expect_findings(kMissingSync, [](Client& client, bool flawed) {
    std::vector<float*> blocks(30'000);
    for (float*& block : blocks) block = allocate_pinned(64);
    EXPECT_LT(count_mappings(), 20'000);
    queue_copy(client.stream(), blocks.back(), ones(client), 64, ACL_MEMCPY_DEVICE_TO_HOST);
    synchronize(client.stream());
    EXPECT_EQ(load(blocks.back()), 1);
    for (float* block : blocks) EXPECT_OK(aclrtFreeHost(block));

    float* pinned = allocate_pinned(64);
    queue_copy(client.stream(), pinned, ones(client), 64, ACL_MEMCPY_DEVICE_TO_HOST);
    if (flawed) load(pinned);
    synchronize(client.stream());
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(HostPointer, IsFoundInAnOperand) {
  for (const bool is_pinned : {false, true}) {
    expect_findings(kHostPointer, [&](Client& client, bool flawed) {
      Floats ordinary(kCount);
      float* pinned = allocate_pinned(kBytes);
      float* on_host = is_pinned ? pinned : ordinary.data();
      queue_reciprocal(client.stream(), ones(client), flawed ? on_host : blank(client), kCount);
      synchronize(client.stream());
      EXPECT_EQ(on_host[9], flawed ? 1 : 0);
      EXPECT_OK(aclrtFreeHost(pinned));
    });
  }
}

TEST(HostPointer, IsFoundInTheDirectionOfACopy) {
  const Report report = expect_findings(kHostPointer, [](Client& client, bool flawed) {
    float value = 0;
    EXPECT_OK(aclrtMemcpy(&value, 4, ones(client), 4,
                          flawed ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_DEFAULT));
  });
  EXPECT_TRUE(report.says("make this copy ACL_MEMCPY_DEVICE_TO_HOST")) << report.text;
}

TEST(HostPointer, IsFoundInAFillAndInAFree) {
  expect_findings({kHostPointer[0], kHostPointer[0]}, [](Client& /*client*/, bool flawed) {
    float ordinary = 1;
    float* pinned = allocate_pinned(4);
    EXPECT_OK(aclrtMemset(flawed ? &ordinary : pinned, 4, 0, 4));
    if (flawed) EXPECT_REFUSED(aclrtFree(pinned), ACL_ERROR_INVALID_PARAM, "host memory");
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(ExitFromASignalHandler, EndsTheProgramWhereverItInterruptsAndKeepsTheStatus) {
  for (int round = 1; round <= 40; ++round) {
    const Report report = run_program([round] {
      static auto* const client = new Client;
      static void* block = allocate_device(kBytes);
      std::atexit([] { aclrtFree(block); });
      float* data = blank(*client);
      queue_reciprocal(client->stream(), data, data, kCount);
      std::signal(SIGVTALRM, [](int) { std::exit(0); });
      const itimerval soon{{0, 0}, {0, 200L * round}};
      setitimer(ITIMER_VIRTUAL, &soon, nullptr);
      while (true) aclrtMemset(block, kBytes, 0, kBytes);
    });
    EXPECT_EQ(report.status, 66) << report.text;
  }
}

}  // namespace
}  // namespace foothill::test
