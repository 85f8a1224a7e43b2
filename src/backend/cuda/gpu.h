#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "backend/cuda/shutdown.h"
#include "base/arithmetic.h"
#include "base/deadline.h"

namespace foothill::cuda {

class Gpu {
 public:
  explicit Gpu(int number);

  // Every GPU, by CUDA's numbers. Throws if there is no driver or no card.
  static int count();
  static const Gpu& numbered(int number);

  // Nothing for the host's memory, pinned or not.
  static std::optional<int> holding(const std::byte* address);

  // Whether it is a GPU's memory or pinned.
  static bool knows(const std::byte* address);

  int number() const { return number_; }
  const std::string& name() const { return name_; }
  int64_t memory() const { return memory_; }
  int64_t multiprocessors() const { return multiprocessors_; }
  int64_t max_shared_bytes() const { return max_shared_bytes_; }
  int64_t max_blocks() const { return max_blocks_; }

  // Kernels use 32-bit indices up to this. A GPU's grid holds 2^31 - 1 blocks; an emulated one
  // holds fewer, which gets the code for larger tensors tested.
  int64_t narrow_limit() const { return std::min<int64_t>(max_blocks_, INT32_MAX); }

  // The scratch of work that is done a chunk at a time. That much keeps the whole GPU busy.
  int64_t chunk_bytes() const { return multiprocessors_ * kMiB; }

  bool can_access(int peer) const;

  // Throws unless this GPU's kernels can use the argument's memory. An access that failed would
  // end all use of the GPU by this process.
  void require_reachable(const char* argument, const std::byte* address) const;

  cudaMemPool_t scratch_pool() const;

  // When an event of this GPU, which is in use, was reached, by the host's clock.
  Clock::time_point time_of(cudaEvent_t event) const;

 private:
  int number_;
  std::string name_;
  int64_t memory_;
  int64_t multiprocessors_;
  int64_t max_shared_bytes_;
  int64_t max_blocks_;
  mutable std::mutex pool_mutex_;
  mutable cudaMemPool_t pool_ = nullptr;
  mutable std::mutex anchor_mutex_;
  mutable cudaEvent_t anchor_ = nullptr;
  mutable Clock::time_point anchor_time_;
};

}  // namespace foothill::cuda
