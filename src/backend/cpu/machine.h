#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backend/cpu/kernels.h"
#include "backend/cpu/thread_pool.h"
#include "base/arithmetic.h"
#include "plan/operand.h"

namespace foothill::cpu {

inline constexpr int64_t kUsualCacheBytes = 32 * kMiB;

// What primitives run on.
struct Machine {
  const Kernels& kernels;
  ThreadPool& pool;
  int64_t cache_bytes = kUsualCacheBytes;  // Of the last level.

  // Whether a pass over this much memory evicts its own start before it ends.
  bool overflows_cache(int64_t bytes) const { return bytes > cache_bytes; }

  // The same without helpers, for work that already runs on one of the pool's threads.
  Machine alone() const { return {kernels, ThreadPool::without_helpers(), cache_bytes}; }
};

// Fewer elements than this are not worth handing to another thread.
inline constexpr int64_t kParallelGrain = 8 * kKiB;

// The grain for parallel_for, if each item stands for this many elements.
inline int64_t grain_for(int64_t elements_per_item) {
  return ceil_div(kParallelGrain, std::max<int64_t>(elements_per_item, 1));
}

}  // namespace foothill::cpu
