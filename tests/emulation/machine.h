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

int current_device();

struct Stream {
  int device = current_device();
  std::shared_ptr<foothill::Timeline> timeline = foothill::Timeline::create();

  ~Stream() { timeline->close(); }
};

}  // namespace emulation
