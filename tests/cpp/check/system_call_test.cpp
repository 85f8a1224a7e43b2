// Small downloads, and system calls on guarded memory.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "check/checked_run.h"

namespace foothill::test {
namespace {

// Into the second and third floats of a pinned allocation, which it frees after the body.
void with_small_download(Client& client, const std::function<void(float*)>& body) {
  float* pinned = allocate_pinned(kBytes);
  queue_copy(client.stream(), pinned + 1, ones(client), 8, ACL_MEMCPY_DEVICE_TO_HOST);
  body(pinned);
  synchronize(client.stream());
  EXPECT_OK(aclrtFreeHost(pinned));
}

TEST(SmallDownload, MustNotBeReadEarly) {
  expect_findings({"error missing-sync"}, [](Client& client, bool flawed) {
    with_small_download(client, [&](float* pinned) { load(pinned + (flawed ? 2 : 3)); });
  });
}

TEST(SmallDownload, IsGuardedAgainFromTheCallAfterItsNeighbourWasUsed) {
  expect_findings({"error missing-sync"}, [](Client& client, bool flawed) {
    with_small_download(client, [&](float* pinned) {
      store(pinned, 5);
      client.new_event();
      if (!flawed) synchronize(client.stream());
      load(pinned + 1);
    });
  });
}

TEST(SmallDownload, LeavesItsPageOpenToASystemCallThatIsUnderWay) {
  expect_quiet([](Client& client) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    float* pinned = allocate_pinned(kBytes);
    Background reader([&] { EXPECT_EQ(read(ends[0], pinned + 8, 4), 4); });
    EXPECT_TRUE(reader.blocks());
    queue_copy(client.stream(), pinned, ones(client), 8, ACL_MEMCPY_DEVICE_TO_HOST);
    EXPECT_EQ(write(ends[1], "four", 4), 4);
    reader.join();
    synchronize(client.stream());
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(SystemCalls, OnTheTargetOfAQueuedCopyAreFindingsAndStillWork) {
  using Call = std::function<ssize_t(std::FILE*, float*)>;
  for (const Call& call : std::initializer_list<Call>{
           [](std::FILE*file, float*data) { return write(fileno(file), data, 4); },
           [](std::FILE*file, float*data) { return pread(fileno(file), data, 4, 0); },
           [](std::FILE*file, float*data) { return std::fwrite(data, 1, 4, file); },
           [](std::FILE*file, float*data) { return std::fread(data, 1, 4, file); },
           [](std::FILE*file, float*data) {
             const iovec part{data, 4};
             return writev(fileno(file), &part, 1);
           }}) {
    expect_findings({"error missing-sync"}, [&](Client& client, bool flawed) {
      std::FILE* file = std::tmpfile();
      ASSERT_EQ(ftruncate(fileno(file), 4), 0);
      std::setvbuf(file, nullptr, _IONBF, 0);
      with_small_download(
          client, [&](float* pinned) { EXPECT_EQ(call(file, pinned + (flawed ? 1 : 3)), 4); });
      std::fclose(file);
    });
  }
}

TEST(SystemCalls, MayReadButNotFillTheSourceOfAQueuedCopy) {
  expect_findings({"error missing-sync"}, [](Client& client, bool flawed) {
    float* pinned = allocate_pinned(kBytes);
    const int zeros = open("/dev/zero", O_RDWR);
    queue_copy(client.stream(), blank(client), pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
    EXPECT_EQ(flawed ? read(zeros, pinned, kBytes) : write(zeros, pinned, kBytes), kBytes);
    synchronize(client.stream());
    EXPECT_OK(aclrtFreeHost(pinned));
  });
}

TEST(SystemCalls, StillFailOnAVectorThatCannotBeRead) {
  expect_quiet([](Client& /*client*/) {
    void* closed = mmap(nullptr, sizeof(iovec), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT_EQ(writev(STDERR_FILENO, static_cast<const iovec*>(closed), 1), -1);
    EXPECT_EQ(errno, EFAULT);
  });
}

TEST(SystemCalls, OnDeviceMemoryAreHostAccesses) {
  const Report report = run_checked([](Client& client) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    float value = 0;
    EXPECT_EQ(write(ends[1], ones(client), 4), 4);
    EXPECT_EQ(read(ends[0], &value, 4), 4);
    EXPECT_EQ(value, 1);
  });
  EXPECT_EQ(report.ledger, Lines{"error host-access"});
  EXPECT_TRUE(report.says("passes the memory to write")) << report.text;
}

}  // namespace
}  // namespace foothill::test
