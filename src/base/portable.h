#pragma once

// Marks a small function that CPU kernels and GPU kernels share.
#ifdef __CUDACC__
#define FOOTHILL_PORTABLE __host__ __device__ __forceinline__
#else
#define FOOTHILL_PORTABLE inline __attribute__((always_inline))
#endif
