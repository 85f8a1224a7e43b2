// What CUDA C++ gives to kernels, and their launch, for a build that runs on the host.
#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <utility>

#include "cuda_runtime_api.h"

#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(threads, blocks)

struct dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
};

// One emulated thread runs at a time in the whole process, so atomics too are plain code.
inline dim3 threadIdx;
inline dim3 blockIdx;

int __syncthreads_or(int vote);
inline void __syncthreads() { __syncthreads_or(0); }
double __shfl_xor_sync(unsigned lanes, double value, int mask);
inline int __ffs(int bits) { return __builtin_ffs(bits); }

template <class T>
T atomicCAS(T* word, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return std::exchange(*word, *word == expected ? value : *word);
}

template <class T>
T atomicAdd(T* word, T value) {
  return std::exchange(*word, *word + value);
}

template <class T>
T atomicMin(T* word, T value) {
  return std::exchange(*word, std::min(*word, value));
}

template <class T>
T atomicMax(T* word, T value) {
  return std::exchange(*word, std::max(*word, value));
}

namespace emulation {

// Of the running block. It has just the size that the launch asked for, and is not cleared.
unsigned char* shared_memory();

cudaError_t allow_shared_bytes(const void* kernel, int bytes);
cudaError_t launch(const cudaLaunchConfig_t& configuration, const void* kernel, int max_threads,
                   std::function<void()> thread_body);
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);

}  // namespace emulation

template <class Function>
cudaError_t cudaFuncSetAttribute(Function* kernel, cudaFuncAttribute /*attribute*/, int value) {
  return emulation::allow_shared_bytes(reinterpret_cast<const void*>(kernel), value);
}

template <class Function, class Kernel, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* configuration, Function* function,
                               const Kernel& kernel, const Arguments&... arguments) {
  static_assert(std::is_trivially_copyable_v<Kernel>, "Parameters are copied as bytes");
  if constexpr (requires { Kernel::kEnoughBlocks; }) {
    static_assert(Kernel::kEnoughBlocks * Kernel::kMaxThreads <= 1024, "More than Turing holds");
  }
  return emulation::launch(*configuration, reinterpret_cast<const void*>(function),
                           Kernel::kMaxThreads, [=] { function(kernel, arguments...); });
}
