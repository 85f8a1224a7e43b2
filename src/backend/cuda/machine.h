#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/cuda/fault_record.h"
#include "backend/cuda/gpu.h"

namespace foothill::cuda {

// What primitives run on. The GPU is in use by this thread.
struct Machine {
  const Gpu& gpu;
  cudaStream_t stream;
  FaultSink faults{};  // Set for a step that has indices.
};

// Device memory for the work that is queued on the stream while this lives.
class Scratch {
 public:
  Scratch(const Machine& machine, int64_t size);
  // With a copy of bytes in ordinary host memory, which are read before this returns.
  Scratch(const Machine& machine, std::span<const std::byte> bytes);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::byte* data() const { return as<std::byte>(); }
  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

  // Queues that, like all else.
  void clear() const;

 private:
  int gpu_;
  cudaStream_t stream_;
  int64_t size_;
  void* data_ = nullptr;
};

}  // namespace foothill::cuda
