// Memory and events that cross the border of a process or of a capture.
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <barrier>
#include <chrono>
#include <thread>

#include "api/reservation.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;
constexpr size_t kBytes = size_t{2} << 20U;
constexpr uint64_t kToAll = ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION;

using Key = std::array<char, ACL_IPC_HANDLE_SIZE>;
using Sharing = ClientTest;
using FlaggedEvents = ClientTest;

TEST_F(Sharing, AnotherProcessReadsAndWritesAnAllocation) {
  auto* data = static_cast<float*>(allocate(kBytes + 4));
  float* last = data + kBytes / 4;
  overwrite(last, Floats{4});
  Key key;
  EXPECT_OK(aclrtIpcMemGetExportKey(data, kBytes + 4, key.data(), key.size(), kToAll));
  in_forked_child([&] {
    void* imported = nullptr;
    EXPECT_OK(aclrtIpcMemImportByKey(&imported, key.data(), 0));
    EXPECT_NE(imported, data);
    float* same = static_cast<float*>(imported) + kBytes / 4;
    EXPECT_EQ(download(same, 1), Floats{4});
    overwrite(same, Floats{5});
    EXPECT_OK(aclrtIpcMemClose(key.data()));
    EXPECT_REFUSED(aclrtMemset(same, 4, 0, 4), kInvalid, "freed");
  });
  EXPECT_EQ(download(last, 1), Floats{5});
}

TEST_F(Sharing, ThreadsThatImportOneKeyGetOnePointerOnOneDevice) {
  Key key;
  EXPECT_OK(aclrtIpcMemGetExportKey(allocate(kBytes), kBytes, key.data(), key.size(), kToAll));
  for (int round = 0; round < 50; ++round) {
    std::array<void*, 2> imported{};
    std::barrier start(2);
    const auto import = [&](int index) {
      EXPECT_OK(aclrtSetDevice(0));
      start.arrive_and_wait();
      EXPECT_OK(aclrtIpcMemImportByKey(&imported[index], key.data(), 0));
      EXPECT_OK(aclrtResetDevice(0));
    };
    std::jthread other(import, 1);
    std::jthread(import, 0).join();
    other.join();
    ASSERT_EQ(imported[0], imported[1]);
    std::jthread([&] {
      EXPECT_OK(aclrtSetDevice(1));
      EXPECT_REFUSED(aclrtIpcMemImportByKey(imported.data(), key.data(), 0), kInvalid,
                     "already imported on device 0");
      EXPECT_OK(aclrtResetDevice(1));
    }).join();
    EXPECT_OK(aclrtIpcMemClose(key.data()));
    EXPECT_OK(aclrtIpcMemClose(key.data()));
  }
}

TEST_F(Sharing, OnlyAdmittedProcessesImportAndOnlyUntilTheFree) {
  void* data = nullptr;
  EXPECT_OK(aclrtMalloc(&data, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Key key;
  EXPECT_OK(aclrtIpcMemGetExportKey(data, kBytes, key.data(), key.size(), 0));
  void* imported = nullptr;
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  std::jthread admitter([&] {
    int32_t pid = 0;
    ASSERT_EQ(read(ends[0], &pid, sizeof pid), 4);
    EXPECT_OK(aclrtIpcMemSetImportPid(key.data(), &pid, 1));
    EXPECT_EQ(write(ends[0], &pid, sizeof pid), 4);
  });
  in_forked_child([&] {
    int32_t pid = 0;
    EXPECT_OK(aclrtDeviceGetBareTgid(&pid));
    EXPECT_REFUSED(aclrtIpcMemImportByKey(&imported, key.data(), 0), kInvalid, "not admitted");
    EXPECT_REFUSED(aclrtIpcMemSetImportPid(key.data(), &pid, 1), kInvalid, "not admitted");
    EXPECT_EQ(write(ends[1], &pid, sizeof pid), 4);
    EXPECT_EQ(read(ends[1], &pid, sizeof pid), 4);
    EXPECT_OK(aclrtIpcMemImportByKey(&imported, key.data(), 0));
  });
  close(ends[1]);
  admitter.join();
  close(ends[0]);
  EXPECT_OK(aclrtFree(data));
  EXPECT_REFUSED(aclrtIpcMemImportByKey(&imported, key.data(), 0), kInvalid, "names nothing");
  EXPECT_REFUSED(aclrtIpcMemClose(key.data()), kInvalid, "not open");
  EXPECT_REFUSED(aclrtIpcMemImportByKey(&imported, "words", 0), kInvalid, "no key");
  EXPECT_REFUSED(aclrtIpcMemGetExportKey(allocate(64), 64, key.data(), key.size(), 0),
                 ACL_ERROR_FEATURE_UNSUPPORTED, "at least 2 MiB");
}

TEST_F(Sharing, ImportersKeepTheMemoryThroughALaterExportAndImport) {
  void* data = allocate(kBytes);
  void* first = nullptr;
  void* second = nullptr;
  Key key;
  EXPECT_OK(aclrtIpcMemGetExportKey(data, kBytes, key.data(), key.size(), 0));
  EXPECT_OK(aclrtIpcMemClose(key.data()));
  EXPECT_REFUSED(aclrtIpcMemImportByKey(&first, key.data(), 0), kInvalid, "names nothing");
  Key later;
  EXPECT_OK(aclrtIpcMemGetExportKey(data, kBytes, later.data(), later.size(), kToAll));
  EXPECT_STREQ(later.data(), key.data());
  in_forked_child([&] {
    EXPECT_OK(aclrtIpcMemImportByKey(&first, key.data(), 0));
    EXPECT_OK(aclrtIpcMemImportByKey(&second, key.data(), 0));
    EXPECT_EQ(first, second);
    EXPECT_OK(aclrtIpcMemClose(key.data()));
    overwrite(static_cast<float*>(first), Floats{5});
  });
  EXPECT_EQ(download(static_cast<float*>(data), 1), Floats{5});
}

TEST_F(Sharing, AWaitEndsIfTheRecordingProcessDoes) {
  aclrtEvent event = nullptr;
  EXPECT_OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_IPC));
  in_forked_child([&] {
    aclrtStream held = new_stream();
    queue_call(held, [] { Flag().wait(); });
    EXPECT_OK(aclrtRecordEvent(event, held));
  });
  EXPECT_REFUSED(aclrtSynchronizeEvent(event), ACL_ERROR_RT_DEVICE_TASK_ABORT, "ended before");
  EXPECT_OK(aclrtDestroyEvent(event));
}

TEST_F(Sharing, PhysicalMemoryStaysSharedWhereverItIsMapped) {
  aclrtPhysicalMemProp on_device{};
  on_device.location.type = ACL_MEM_LOCATION_TYPE_DEVICE;
  void* start = nullptr;
  aclrtDrvMemHandle own = nullptr;
  aclrtDrvMemHandle imported = nullptr;
  uint64_t key = 0;
  EXPECT_OK(aclrtReserveMemAddress(&start, 3 * kBytes, 0, nullptr, 0));
  const auto part = [&](size_t number) { return static_cast<float*>(start) + number * kBytes / 4; };
  EXPECT_OK(aclrtMallocPhysical(&own, kBytes, &on_device, 0));
  EXPECT_OK(aclrtMapMem(part(0), kBytes, 0, own, 0));
  overwrite(part(0), Floats{1, 2});
  EXPECT_OK(aclrtMemExportToShareableHandle(own, ACL_MEM_HANDLE_TYPE_NONE, 0, &key));
  int32_t pid = getpid();
  EXPECT_OK(aclrtMemSetPidToShareableHandle(key, &pid, 1));
  EXPECT_OK(aclrtMemImportFromShareableHandle(key, 0, &imported));
  EXPECT_OK(aclrtMapMem(part(1), kBytes, 0, imported, 0));
  EXPECT_OK(aclrtUnmapMem(part(0)));
  EXPECT_OK(aclrtMapMem(part(2), kBytes, 0, own, 0));
  overwrite(part(1), Floats{3});
  EXPECT_EQ(download(part(2), 2), (Floats{3, 2}));
  for (const size_t number : {1, 2}) EXPECT_OK(aclrtUnmapMem(part(number)));
  for (aclrtDrvMemHandle each : {own, imported}) EXPECT_OK(aclrtFreePhysical(each));
  EXPECT_OK(aclrtReleaseMemAddress(start));
  EXPECT_REFUSED(aclrtMemImportFromShareableHandle(key, 0, &imported), kInvalid, "names nothing");
}

TEST_F(FlaggedEvents, AnOpenedOneFollowsTheLatestRecord) {
  aclrtEvent own = nullptr;
  aclrtEvent opened = nullptr;
  aclrtIpcEventHandle handle{};
  EXPECT_REFUSED(aclrtIpcOpenEventHandle(handle, &opened), kInvalid, "names nothing");
  EXPECT_REFUSED(aclrtIpcGetEventHandle(new_event(), &handle), kInvalid, "ACL_EVENT_IPC");
  EXPECT_OK(aclrtCreateEventExWithFlag(&own, ACL_EVENT_IPC));
  EXPECT_OK(aclrtIpcGetEventHandle(own, &handle));
  EXPECT_OK(aclrtIpcOpenEventHandle(handle, &opened));
  aclrtStream waiter = new_stream();
  for (int round = 0; round < 2; ++round) {
    Gate gate(stream());
    EXPECT_OK(aclrtRecordEvent(own, stream()));
    EXPECT_OK(aclrtStreamWaitEvent(waiter, opened));
    EXPECT_REFUSED(aclrtSynchronizeEventWithTimeout(opened, 2), ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
                   "in time");
    gate.expect_to_hold([&] { EXPECT_OK(aclrtSynchronizeStream(waiter)); });
    aclrtEventRecordedStatus status{};
    EXPECT_OK(aclrtQueryEventStatus(opened, &status));
    EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  }
  for (aclrtEvent each : {own, opened}) EXPECT_OK(aclrtDestroyEvent(each));
}

TEST_F(FlaggedEvents, AnExternalOneHoldsEachReplayUntilALaterRecord) {
  aclrtEvent event = nullptr;
  EXPECT_OK(aclrtCreateEventWithFlag(&event, ACL_EVENT_EXTERNAL));
  float* data = upload(Floats{4});
  aclmdlRI graph = nullptr;
  EXPECT_OK(aclmdlRICaptureBegin(stream(), ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
  EXPECT_OK(aclrtStreamWaitEvent(stream(), event));
  EXPECT_OK(aclrtResetEvent(event, stream()));
  queue_reciprocal(stream(), data, data, 1);
  EXPECT_OK(aclmdlRICaptureEnd(stream(), &graph));
  aclrtStream other = new_stream();
  for (const float expected : {0.25F, 4.0F}) {
    EXPECT_OK(aclmdlRIExecuteAsync(graph, stream()));
    EXPECT_REFUSED(aclrtSynchronizeStreamWithTimeout(stream(), 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
                   "did not finish");
    EXPECT_OK(aclrtRecordEvent(event, other));
    EXPECT_OK(aclrtSynchronizeStream(stream()));
    EXPECT_EQ(download(data, 1), Floats{expected});
  }
  EXPECT_OK(aclmdlRIDestroy(graph));
  EXPECT_OK(aclrtDestroyEvent(event));
}

TEST_F(FlaggedEvents, ATimestampIsInTheSteadyClock) {
  const auto now = [] {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  };
  aclrtEvent event = new_event();
  uint64_t stamp = 0;
  EXPECT_REFUSED(aclrtEventGetTimestamp(event, &stamp), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                 "no record");
  const int64_t before = now();
  EXPECT_OK(aclrtRecordEvent(event, stream()));
  EXPECT_OK(aclrtSynchronizeEvent(event));
  const int64_t after = now();
  EXPECT_OK(aclrtEventGetTimestamp(event, &stamp));
  // A GPU's clock is tied to the host's by a wait, which may return late.
  constexpr int64_t kSlack = 100'000;
  EXPECT_GE(static_cast<int64_t>(stamp), before - kSlack);
  EXPECT_LE(static_cast<int64_t>(stamp), after + kSlack);
}

}  // namespace
}  // namespace foothill::test
