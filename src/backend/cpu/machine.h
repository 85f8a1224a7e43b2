#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backend/cpu/kernels.h"
#include "backend/cpu/thread_pool.h"
#include "base/arithmetic.h"
#include "base/layout.h"

namespace foothill::cpu {

// What primitives run on.
struct Machine {
  const Kernels& kernels;
  ThreadPool& pool;
};

// Fewer elements than this are not worth handing to another thread.
inline constexpr int64_t kParallelGrain = 8 * kKiB;

// The grain for parallel_for, if each item stands for this many elements.
inline int64_t grain_for(int64_t elements_per_item) {
  return ceil_div(kParallelGrain, std::max<int64_t>(elements_per_item, 1));
}

// A view whose address is known.
struct Operand {
  std::byte* data;
  DType dtype;
  const Layout* layout;

  const Dims& shape() const { return layout->shape; }
  size_t rank() const { return layout->rank(); }
  int64_t count() const { return layout->count(); }
  int64_t stride(size_t dim) const { return layout->strides[dim]; }
  const Dims* strides() const { return &layout->strides; }
  std::byte* at(int64_t offset) const { return data + offset * size_of(dtype); }
};

}  // namespace foothill::cpu
