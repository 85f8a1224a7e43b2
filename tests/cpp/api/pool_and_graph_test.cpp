// Virtual memory and graphs.
#include <cstdlib>

#include "aclnnop/aclnn_reciprocal.h"
#include "api/reservation.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

constexpr aclError kInvalid = ACL_ERROR_INVALID_PARAM;

using VirtualMemory = ClientTest;
using Graphs = ClientTest;

TEST(Granularity, NeedsNoContext) {
  in_fresh_process({}, [] {
    aclrtPhysicalMemProp prop = memory_of_device();
    size_t size = 0;
    EXPECT_OK(
        aclrtMemGetAllocationGranularity(&prop, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, &size));
    EXPECT_EQ(size, kGranuleBytes);
  });
}

TEST_F(VirtualMemory, OnlyPhysicalMemoryCountsAndItLastsWhileItIsMapped) {
  const size_t before = free_bytes();
  uint8_t* start = reserve(4 * before + 1);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % kGranuleBytes, 0U);
  EXPECT_EQ(free_bytes(), before);
  aclrtDrvMemHandle handle = new_granule();
  map_granule(start, handle);
  EXPECT_OK(aclrtFreePhysical(handle));
  EXPECT_EQ(free_bytes(), before - kGranuleBytes);
  overwrite(start, Bytes{7});
  EXPECT_EQ(download(start, 1), Bytes{7});
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_EQ(free_bytes(), before);
  EXPECT_OK(aclrtReleaseMemAddress(start));
}

TEST_F(VirtualMemory, TensorsStraddleMappingsButDoNotLeaveThem) {
  const Reservation pool;
  auto* data = reinterpret_cast<float*>(pool.border) - 2;
  overwrite(data, Floats{1, 2, 4, 8});
  queue_reciprocal(stream(), data, data, 4);
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download(data, 4), (Floats{1, 0.5, 0.25, 0.125}));

  aclOpExecutor* executor = prepare(aclnnReciprocalGetWorkspaceSize, tensor(data, 4),
                                    tensor(reinterpret_cast<float*>(pool.end) - 3, 4));
  EXPECT_REFUSED(aclnnReciprocal(nullptr, 0, executor, stream()), ACLNN_ERR_PARAM_INVALID,
                 "byte 4194304 is not mapped");
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
  for (uint8_t* outside : {pool.end, pool.start + 4 * kGranuleBytes}) {
    EXPECT_REFUSED(aclrtMemset(outside, 1, 0, 1), kInvalid, "not mapped");
  }
}

TEST_F(VirtualMemory, UnmappingWaitsAndTheContentsMoveWithTheMemory) {
  uint8_t* first = reserve(kGranuleBytes);
  uint8_t* second = reserve(2 * kGranuleBytes);
  aclrtDrvMemHandle handle = new_granule();
  map_granule(first, handle);
  Gate gate(stream());
  queue_fill(stream(), first, 9, kGranuleBytes);
  gate.expect_to_hold([&] { EXPECT_OK(aclrtUnmapMem(first)); });
  EXPECT_REFUSED(aclrtMemset(first, 1, 0, 1), kInvalid, "not mapped");
  uint8_t* moved = second + kGranuleBytes;
  map_granule(moved, handle);
  EXPECT_EQ(download(moved, kGranuleBytes), Bytes(kGranuleBytes, 9));
  EXPECT_REFUSED(aclrtMemset(moved - 1, 2, 0, 2), kInvalid, "byte 2097151 is not mapped");
  EXPECT_OK(aclrtUnmapMem(moved));
  EXPECT_OK(aclrtFreePhysical(handle));
  for (uint8_t* start : {first, second}) EXPECT_OK(aclrtReleaseMemAddress(start));
  EXPECT_REFUSED(aclrtMemset(first, 1, 0, 1), kInvalid, "released");
  EXPECT_REFUSED(aclrtReleaseMemAddress(first), kInvalid, "released");
}

TEST_F(VirtualMemory, AForkGivesTheChildItsOwn) {
  const Reservation pool;
  overwrite(pool.start, Bytes{1});
  in_forked_child([&] {
    EXPECT_EQ(download(pool.start, 1), Bytes{1});
    overwrite(pool.start, Bytes{2});
  });
  EXPECT_EQ(download(pool.start, 1), Bytes{1});
}

TEST_F(VirtualMemory, RefusesMisuseAndChangesNothing) {
  const Reservation pool;
  aclrtDrvMemHandle handle = new_granule();
  const auto refuse_map = [&](void* address, size_t size, const char* cause) {
    EXPECT_REFUSED(aclrtMapMem(address, size, 0, handle, 0), kInvalid, cause);
  };
  refuse_map(pool.border, kGranuleBytes, "already mapped");
  refuse_map(pool.end + 4096, kGranuleBytes, "multiple of");
  refuse_map(pool.start + 4 * kGranuleBytes, kGranuleBytes, "reserve more");
  refuse_map(allocate(64), kGranuleBytes, "not reserved");
  refuse_map(pool.end, SIZE_MAX, "map all");
  refuse_map(pool.end, 0, "map all");
  EXPECT_REFUSED(aclrtMapMem(pool.end, kGranuleBytes, 1, handle, 0), kInvalid, "offset is 1");
  map_granule(pool.end, handle);
  refuse_map(pool.end + kGranuleBytes, kGranuleBytes, "handle is already mapped");
  EXPECT_REFUSED(aclrtUnmapMem(pool.end + 1), kInvalid, "starts no mapping");
  EXPECT_REFUSED(aclrtReleaseMemAddress(pool.start), kInvalid, "still has memory");
  EXPECT_REFUSED(aclrtReleaseMemAddress(pool.end), kInvalid, "pass its start");
  EXPECT_REFUSED(aclrtFree(pool.start), kInvalid, "not allocated");
  queue_call(stream(), [&] {
    EXPECT_REFUSED(aclrtUnmapMem(pool.end), ACL_ERROR_RT_PARAM_INVALID, "its own stream");
  });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_OK(aclrtUnmapMem(pool.end));
  EXPECT_REFUSED(aclrtUnmapMem(pool.end), kInvalid, "only once");
  EXPECT_OK(aclrtFreePhysical(handle));
  EXPECT_REFUSED(aclrtFreePhysical(handle), ACL_ERROR_RT_INVALID_HANDLE, "freed");

  void* start = nullptr;
  aclrtPhysicalMemProp prop = memory_of_device();
  for (const size_t size : {size_t{1} << 56U, SIZE_MAX}) {
    EXPECT_REFUSED(aclrtMallocPhysical(&handle, size, &prop, 0), ACL_ERROR_RT_MEMORY_ALLOCATION,
                   "ask for less");
  }
  EXPECT_REFUSED(aclrtReserveMemAddress(&start, SIZE_MAX, 0, nullptr, 0),
                 ACL_ERROR_RT_MEMORY_ALLOCATION, "ask for less");
  EXPECT_REFUSED(aclrtReserveMemAddress(&start, 0, 0, nullptr, 0), kInvalid, "size is 0");
  EXPECT_REFUSED(aclrtReserveMemAddress(&start, 1, 3, nullptr, 0), kInvalid, "alignment is 3");
  EXPECT_REFUSED(aclrtReserveMemAddress(&start, 1, 0, &prop, 0), kInvalid, "expectPtr");
  prop.location.id = 1000;
  EXPECT_REFUSED(aclrtMallocPhysical(&handle, 1, &prop, 0), ACL_ERROR_RT_INVALID_DEVICEID,
                 "location.id");
  prop.location.type = ACL_MEM_LOCATION_TYPE_HOST;
  EXPECT_REFUSED(aclrtMallocPhysical(&handle, 1, &prop, 0), kInvalid, "location.type");
}

TEST_F(VirtualMemory, AGraphReplaysOnlyWhileItsAddressesAreMapped) {
  uint8_t* start = reserve(kGranuleBytes);
  aclrtDrvMemHandle handle = new_granule();
  map_granule(start, handle);
  aclmdlRI graph = captured(stream(), [&] { queue_fill(stream(), start, 3); });
  replay(graph, stream());
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_REFUSED(aclmdlRIExecuteAsync(graph, stream()), kInvalid, "of the captured fill");
  map_granule(start, handle);
  overwrite(start, Bytes{0});
  replay(graph, stream());
  EXPECT_EQ(download(start, 1), Bytes{3});
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_OK(aclrtFreePhysical(handle));
  EXPECT_OK(aclrtReleaseMemAddress(start));
  for (int i = 0; i < 40; ++i) {
    EXPECT_REFUSED(aclmdlRIExecuteAsync(graph, stream()), kInvalid, "released");
    EXPECT_OK(aclrtReleaseMemAddress(reserve(1)));
  }
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST_F(Graphs, RunNothingUntilTheyAreReplayedOnNewContents) {
  float* data = upload(Floats{2, 4, 8, 5, 5});
  aclmdlRI graph = captured(stream(), [&] {
    queue_reciprocal(stream(), data, data + 1, 2);  // Its output overlaps its input.
    Floats ordinary{7};
    EXPECT_OK(
        aclrtMemcpyAsync(data + 3, 4, ordinary.data(), 4, ACL_MEMCPY_HOST_TO_DEVICE, stream()));
    ordinary[0] = 0;
    EXPECT_OK(aclrtMemcpyAsync(data + 4, 4, data, 4, ACL_MEMCPY_DEVICE_TO_DEVICE, stream()));
    EXPECT_OK(aclrtMemsetAsync(data, 4, 0, 4, stream()));
    // As ggml does.
    void* passing = nullptr;
    EXPECT_OK(aclrtMalloc(&passing, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtFree(passing));
  });
  EXPECT_OK(aclrtSynchronizeStream(stream()));
  EXPECT_EQ(download(data, 5), (Floats{2, 4, 8, 5, 5}));
  replay(graph, stream());
  EXPECT_EQ(download(data, 5), (Floats{0, 0.5, 0.25, 7, 2}));
  overwrite(data, Floats{8, 1, 0, 0, 0});
  replay(graph, new_stream());
  EXPECT_EQ(download(data, 5), (Floats{0, 0.125, 1, 7, 8}));
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST_F(Graphs, AQueuedReplayOutlivesItsGraphAndGoesOnAfterAFault) {
  uint8_t* byte = upload(Bytes{0});
  aclmdlRI graph = captured(stream(), [&] {
    queue_fault(stream(), 7);
    queue_fault(stream(), 8);
    queue_fill(stream(), byte, 1);
  });
  Gate gate(stream());
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream()));
  EXPECT_OK(aclmdlRIDestroy(graph));
  EXPECT_REFUSED(aclmdlRIExecuteAsync(graph, stream()), ACL_ERROR_RT_INVALID_HANDLE, "destroyed");
  EXPECT_REFUSED(aclmdlRIDestroy(graph), ACL_ERROR_RT_INVALID_HANDLE, "destroyed");
  gate.open();
  EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "is 7");
  EXPECT_EQ(download(byte, 1), Bytes{1});
}

// ggml frees its rotary tables when they grow, and replays graphs that were captured before.
TEST_F(Graphs, KeepMemoryThatTheProgramFrees) {
  uint8_t* result = upload(Bytes{0});
  const size_t before = free_bytes();
  void* table = nullptr;
  EXPECT_OK(aclrtMalloc(&table, 2 * kGranuleBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtMemset(table, 1, 6, 1));
  aclmdlRI graph = captured(stream(), [&] {
    EXPECT_OK(aclrtMemcpyAsync(result, 1, table, 1, ACL_MEMCPY_DEVICE_TO_DEVICE, stream()));
  });
  EXPECT_OK(aclrtFree(table));
  EXPECT_REFUSED(aclrtMemset(table, 1, 0, 1), kInvalid, "freed");
  EXPECT_LE(free_bytes(), before - kGranuleBytes);
  Gate gate(stream());
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream()));
  gate.expect_to_hold([&] { EXPECT_OK(aclmdlRIDestroy(graph)); });
  EXPECT_EQ(download(result, 1), Bytes{6});
  EXPECT_GT(free_bytes(), before - kGranuleBytes);
}

TEST_F(Graphs, AFreeWaitsForAReplayThatWasQueuedWhileItWaited) {
  void* block = nullptr;
  EXPECT_OK(aclrtMalloc(&block, 16 * kGranuleBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  aclmdlRI graph =
      captured(stream(), [&] { queue_fill(stream(), static_cast<uint8_t*>(block), 1); });
  Gate earlier(stream());
  Background freeing([&] { EXPECT_OK(aclrtFree(block)); });
  EXPECT_TRUE(freeing.blocks());
  Gate later(stream());
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream()));
  EXPECT_OK(aclmdlRIDestroy(graph));
  earlier.open();
  await_quiet();
  EXPECT_TRUE(freeing.blocks());
  later.open();
}

TEST_F(Graphs, TakeInTheWorkOfAStreamThatIsDestroyed) {
  uint8_t* byte = upload(Bytes{0});
  aclrtEvent event = new_event();
  aclmdlRI graph = captured(stream(), [&] {
    aclrtStream branch = nullptr;
    EXPECT_OK(aclrtCreateStream(&branch));
    EXPECT_OK(aclrtRecordEvent(event, stream()));
    EXPECT_OK(aclrtStreamWaitEvent(branch, event));
    queue_fill(branch, byte, 5);
    EXPECT_OK(aclrtDestroyStream(branch));
  });
  replay(graph, stream());
  EXPECT_EQ(download(byte, 1), Bytes{5});
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST_F(Graphs, TakeInStreamsThatEventsForkAndJoin) {
  float* data = upload(Floats{2, 0, 0});
  aclrtStream branch = new_stream();
  aclrtEvent event = new_event();
  aclmdlRI graph = captured(stream(), [&] {
    aclmdlRI early = nullptr;
    queue_reciprocal(stream(), data, data + 1, 1);
    EXPECT_OK(aclrtRecordEvent(event, stream()));
    EXPECT_REFUSED(aclrtSynchronizeEvent(event), ACL_ERROR_RT_EVENT_CAPTURED, "in a capture");
    EXPECT_OK(aclrtStreamWaitEvent(branch, event));
    queue_reciprocal(branch, data + 1, data + 2, 1);
    EXPECT_REFUSED(aclmdlRICaptureEnd(branch, &early), ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED,
                   "began it");
    EXPECT_REFUSED(aclmdlRICaptureEnd(stream(), &early), ACL_ERROR_RT_STREAM_UNJOINED, "another");
    EXPECT_OK(aclrtRecordEvent(event, branch));
    EXPECT_OK(aclrtStreamWaitEvent(stream(), event));
  });
  EXPECT_REFUSED(aclrtSynchronizeEvent(event), ACL_ERROR_RT_EVENT_CAPTURED, "in a capture");
  EXPECT_OK(aclrtSynchronizeStream(branch));
  EXPECT_EQ(download(data, 3), (Floats{2, 0, 0}));
  replay(graph, stream());
  EXPECT_EQ(download(data, 3), (Floats{2, 0.5, 2}));
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST_F(Graphs, ACaptureSurvivesWhatItRefuses) {
  aclmdlRI empty = captured(stream(), [] {});
  aclrtEvent outside = new_event();
  EXPECT_OK(aclrtRecordEvent(outside, stream()));
  aclmdlRI growing = nullptr;
  aclmdlRICaptureStatus status{};
  aclmdlRI graph = captured(stream(), [&] {
    EXPECT_REFUSED(aclmdlRICaptureBegin(stream(), ACL_MODEL_RI_CAPTURE_MODE_RELAXED),
                   ACL_ERROR_RT_STREAM_CAPTURED, "do not nest");
    EXPECT_REFUSED(aclrtSynchronizeStream(stream()), ACL_ERROR_RT_STREAM_CAPTURED, "capturing");
    EXPECT_REFUSED(aclmdlRIExecuteAsync(empty, stream()), ACL_ERROR_RT_STREAM_CAPTURED, "replay");
    EXPECT_REFUSED(aclrtStreamWaitEvent(stream(), outside), ACL_ERROR_RT_CAPTURE_DEPENDENCY,
                   "outside");
    EXPECT_REFUSED(aclrtLaunchHostFunc(stream(), call_boxed, nullptr),
                   ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, "callback");
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_OK(aclmdlRICaptureGetInfo(stream(), &status, &growing));
    EXPECT_EQ(status, ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
    EXPECT_REFUSED(aclmdlRIDestroy(growing), ACL_ERROR_RT_MODEL_CAPTURED, "being captured");
    EXPECT_REFUSED(aclmdlRIExecuteAsync(growing, nullptr), ACL_ERROR_RT_MODEL_CAPTURED, "being");
  });
  EXPECT_EQ(graph, growing);
  EXPECT_OK(aclmdlRICaptureGetInfo(stream(), &status, nullptr));
  EXPECT_EQ(status, ACL_MODEL_RI_CAPTURE_STATUS_NONE);
  EXPECT_REFUSED(aclmdlRICaptureEnd(stream(), &growing), ACL_ERROR_RT_STREAM_NOT_CAPTURED, "not");
  EXPECT_REFUSED(aclmdlRICaptureBegin(stream(), unlisted<aclmdlRICaptureMode>(3)), kInvalid,
                 "mode is 3");
  replay(empty, stream());
  for (aclmdlRI done : {empty, graph}) EXPECT_OK(aclmdlRIDestroy(done));
}

TEST_F(Graphs, ACaptureIsLostWithItsStream) {
  aclrtStream doomed = nullptr;
  EXPECT_OK(aclrtCreateStream(&doomed));
  begin_capture(doomed);
  aclmdlRI graph = nullptr;
  aclmdlRICaptureStatus status{};
  EXPECT_OK(aclmdlRICaptureGetInfo(doomed, &status, &graph));
  EXPECT_OK(aclrtDestroyStream(doomed));
  EXPECT_REFUSED(aclmdlRIDestroy(graph), ACL_ERROR_RT_INVALID_HANDLE, "destroyed");
}

TEST_F(Graphs, AThreadExchangesItsMode) {
  aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
  EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
  EXPECT_EQ(mode, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
  EXPECT_EQ(mode, ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
}

}  // namespace
}  // namespace foothill::test
