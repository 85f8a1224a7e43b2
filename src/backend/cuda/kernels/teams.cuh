#pragma once

#include "backend/cuda/kernels/launch.cuh"

namespace foothill::cuda {

// A block's threads as teams, each with a slice or a line of its own. Both numbers are powers of 2.
struct Teams {
  int count;
  int size;
  bool interleaved = false;  // Neighbouring threads are of neighbouring teams.

  // Teams of this size in a block of the usual size, or one larger team.
  static Teams of_size(int size, bool interleaved = false) {
    return {std::max(kUsualThreads / size, 1), size, interleaved};
  }

  int threads() const { return count * size; }
  int64_t blocks_for(int64_t jobs) const { return ceil_div(jobs, count); }

  __device__ int team() const {
    return interleaved ? thread_number() & (count - 1) : thread_number() >> shift_of(size);
  }
  __device__ int member() const {
    return interleaved ? thread_number() >> shift_of(count) : thread_number() & (size - 1);
  }
  __device__ int64_t job(int64_t block) const { return block * count + team(); }

  int64_t shared_bytes_for_sum() const { return threads() * int64_t{sizeof(double)}; }

  // Gives every member the sum of the team's values, added in an order that the sizes fix. The
  // whole block calls this, and only once.
  __device__ double sum(double value) const {
    // A team's thread numbers differ only in the bits from `low` up to `high`.
    const int low = interleaved ? count : 1;
    const int high = low * size;
    int bit = low;
    for (; bit < high && bit < kWarpSize; bit *= 2) value += __shfl_xor_sync(~0U, value, bit);
    if (bit >= high) return value;
    auto* sums = shared_memory<double>();
    sums[thread_number()] = value;
    __syncthreads();
    const int first = thread_number() & ~(high - bit);
    if (!interleaved) {
      // Each lane fetches the sum of one of the team's warps.
      value = sums[first + (thread_number() * kWarpSize & (high - 1))];
      for (bit = 1; bit < high / kWarpSize; bit *= 2) value += __shfl_xor_sync(~0U, value, bit);
      return value;
    }
    double total = 0;
    for (int other = 0; other < high; other += bit) total += sums[first + other];
    return total;
  }

 private:
  __device__ static int shift_of(int power) { return __ffs(power) - 1; }
};

}  // namespace foothill::cuda
