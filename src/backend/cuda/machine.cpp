#include "backend/cuda/machine.h"

#include "backend/cuda/status.h"
#include "base/error.h"

namespace foothill::cuda {

Scratch::Scratch(const Machine& machine, int64_t size)
    : gpu_(machine.gpu.number()), stream_(machine.stream), size_(size) {
  if (size == 0) return;
  if (gave(cudaErrorMemoryAllocation,
           cudaMallocFromPoolAsync(&data_, size, machine.gpu.scratch_pool(), stream_),
           "cudaMallocFromPoolAsync")) {
    fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
         "{} bytes of scratch memory could not be had on GPU {}; free memory, or use smaller "
         "tensors or ones that do not overlap",
         size, machine.gpu.number());
  }
}

Scratch::Scratch(const Machine& machine, std::span<const std::byte> bytes)
    : Scratch(machine, std::ssize(bytes)) {
  if (bytes.empty()) return;
  check(cudaMemcpyAsync(data_, bytes.data(), bytes.size(), cudaMemcpyDefault, stream_),
        "cudaMemcpyAsync");
}

Scratch::~Scratch() {
  if (data_ == nullptr) return;
  if (const Use use{gpu_, std::nothrow}) disregard(cudaFreeAsync(data_, stream_));
}

void Scratch::clear() const { check(cudaMemsetAsync(data_, 0, size_, stream_), "cudaMemsetAsync"); }

}  // namespace foothill::cuda
