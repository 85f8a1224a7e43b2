// The emulated machine. Its GPUs are small, so that tests of modest size reach every kind of
// kernel.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <memory>

#include "queue/timeline.h"

namespace emulation {

// The last one cannot reach the others' memory, nor they its.
inline constexpr int kGpus = 3;
inline constexpr size_t kMemoryBytes = size_t{8} << 30U;
inline constexpr int kMultiprocessors = 12;
inline constexpr int kMaxSharedBytes = 96 << 10;
inline constexpr int kMaxBlocks = (1 << 17) - 1;

// What memory holds before it is written.
inline constexpr int kGarbage = 0xA5;

// Aborts if the thread has chosen none, since CUDA would then start on its first GPU. Also aborts
// once CUDA has shut down, in an exit handler that the first cudaSetDevice registers.
int current_device();

// Books a device's memory. False if it has too little left.
bool claim_memory(int device, size_t size);
void return_memory(int device, size_t size);

// What cudaPointerGetAttributes says of addresses. False if that is so already.
bool make_known(void* start, size_t size, cudaPointerAttributes attributes);
bool make_unknown(void* start);

// Makes an access of pinned memory an error from now on.
void lose_pinned_memory();

struct Stream {
  int device = current_device();
  std::shared_ptr<foothill::Timeline> timeline = foothill::Timeline::create();

  ~Stream() { timeline->close(); }
};

}  // namespace emulation
