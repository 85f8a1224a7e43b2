// Shorthand for virtual memory and graphs.
#pragma once

#include "api/client.h"

namespace foothill::test {

inline constexpr size_t kGranuleBytes = size_t{2} << 20U;

inline aclrtPhysicalMemProp memory_of_device(uint32_t device = 0) {
  return {ACL_MEM_HANDLE_TYPE_NONE,
          ACL_MEM_ALLOCATION_TYPE_PINNED,
          ACL_HBM_MEM_HUGE,
          {device, ACL_MEM_LOCATION_TYPE_DEVICE},
          0};
}

inline uint8_t* reserve(size_t size) {
  void* start = nullptr;
  EXPECT_OK(aclrtReserveMemAddress(&start, size, 0, nullptr, 1));
  return static_cast<uint8_t*>(start);
}

inline aclrtDrvMemHandle new_granule() {
  const aclrtPhysicalMemProp prop = memory_of_device();
  aclrtDrvMemHandle handle = nullptr;
  EXPECT_OK(aclrtMallocPhysical(&handle, kGranuleBytes, &prop, 0));
  return handle;
}

inline void map_granule(uint8_t* address, aclrtDrvMemHandle handle) {
  EXPECT_OK(aclrtMapMem(address, kGranuleBytes, 0, handle, 0));
}

// Addresses for four granules, of which the first two are mapped.
struct Reservation {
  Reservation() {
    for (uint8_t* address : {start, border}) {
      aclrtDrvMemHandle handle = new_granule();
      map_granule(address, handle);
      EXPECT_OK(aclrtFreePhysical(handle));
    }
  }
  ~Reservation() {
    EXPECT_OK(aclrtSynchronizeDevice());
    for (uint8_t* address : {start, border}) EXPECT_OK(aclrtUnmapMem(address));
    EXPECT_OK(aclrtReleaseMemAddress(start));
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  uint8_t* start = reserve(4 * kGranuleBytes);
  uint8_t* border = start + kGranuleBytes;
  uint8_t* end = border + kGranuleBytes;
};

inline void begin_capture(aclrtStream stream) {
  EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
}

inline aclmdlRI captured(aclrtStream stream, const std::function<void()>& work) {
  begin_capture(stream);
  work();
  aclmdlRI graph = nullptr;
  EXPECT_OK(aclmdlRICaptureEnd(stream, &graph));
  return graph;
}

inline void replay(aclmdlRI graph, aclrtStream stream) {
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
  EXPECT_OK(aclrtSynchronizeStream(stream));
}

inline size_t free_bytes() {
  size_t free = 0;
  size_t total = 0;
  EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  return free;
}

inline aclrtTaskGrp grouped(aclrtStream stream, const std::function<void()>& queue) {
  aclrtTaskGrp group = nullptr;
  EXPECT_OK(aclmdlRICaptureTaskGrpBegin(stream));
  queue();
  EXPECT_OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
  return group;
}

inline void update(aclrtStream stream, aclrtTaskGrp group, const std::function<void()>& queue) {
  EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(stream, group));
  queue();
  EXPECT_OK(aclmdlRICaptureTaskUpdateEnd(stream));
}

}  // namespace foothill::test
