// A kernel is a struct that holds its parameters, with kMaxThreads and a call operator that takes
// the number of its block.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "backend/cuda/machine.h"
#include "backend/cuda/status.h"
#include "base/arithmetic.h"

// A loop over what a thread holds has to be unrolled, or that would not stay in registers.
#ifdef __CUDACC__
#define FOOTHILL_UNROLL _Pragma("unroll")
#define FOOTHILL_OUT_OF_LINE __noinline__
#else
#define FOOTHILL_UNROLL
#define FOOTHILL_OUT_OF_LINE
#endif

namespace foothill::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr int kUsualThreads = 256;

// A kernel has to ask for more.
inline constexpr int64_t kUsualSharedBytes = 48 * kKiB;

struct Grid {
  int64_t blocks;
  int threads = kUsualThreads;
  int64_t shared_bytes = 0;

  static Grid covering(int64_t items) { return {ceil_div(items, kUsualThreads)}; }
};

// Left to itself, the compiler spills a few registers to fit one more block on a multiprocessor. A
// kernel, or what it wraps, can name how many blocks are enough.
template <class Kernel>
inline constexpr int kBlocksOf = 0;
template <class Kernel>
requires requires { Kernel::kEnoughBlocks; }
inline constexpr int kBlocksOf<Kernel> = Kernel::kEnoughBlocks;

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMaxThreads, kBlocksOf<Kernel>)
    run_kernel(const __grid_constant__ Kernel kernel, int64_t first_block) {
  kernel(first_block + blockIdx.x);
}

template <class Kernel>
void launch(const Machine& machine, const Grid& grid, const Kernel& kernel) {
  static_assert(sizeof kernel + sizeof(int64_t) <= 4 * kKiB, "Too large for a kernel's parameters");
  if (grid.shared_bytes > kUsualSharedBytes) {
    // Always the most, since other threads launch the same kernel.
    check(cudaFuncSetAttribute(run_kernel<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(machine.gpu.max_shared_bytes())),
          "cudaFuncSetAttribute");
  }
  cudaLaunchConfig_t configuration{};
  configuration.blockDim.x = grid.threads;
  configuration.dynamicSmemBytes = grid.shared_bytes;
  configuration.stream = machine.stream;
  configuration.blockDim.y = configuration.blockDim.z = 1;
  configuration.gridDim.y = configuration.gridDim.z = 1;
  for (int64_t first = 0; first < grid.blocks; first += machine.gpu.max_blocks()) {
    configuration.gridDim.x = std::min(grid.blocks - first, machine.gpu.max_blocks());
    check(cudaLaunchKernelEx(&configuration, run_kernel<Kernel>, kernel, first),
          "cudaLaunchKernelEx");
  }
}

__device__ inline int thread_number() { return static_cast<int>(threadIdx.x); }

// For a grid that covers items.
__device__ inline int64_t item_number(int64_t block) {
  return block * kUsualThreads + thread_number();
}

template <class T>
__device__ T* shared_memory(int64_t byte_offset = 0) {
#ifdef __CUDACC__
  extern __shared__ __align__(16) unsigned char block_memory[];
#else
  unsigned char* block_memory = emulation::shared_memory();
#endif
  return reinterpret_cast<T*>(block_memory + byte_offset);
}

// The least power of two that is at least `wanted`, within bounds that are powers of two.
inline int power_of_two(int64_t wanted, int least, int most) {
  return static_cast<int>(
      std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(wanted, least, most))));
}

}  // namespace foothill::cuda
