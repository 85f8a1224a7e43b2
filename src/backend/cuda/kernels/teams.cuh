#pragma once

#include <array>

#include "backend/cuda/kernels/launch.cuh"
#include "base/float16.h"
#include "math/divider.h"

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

  // For rows of so many turns each. A block has whole warps, and no more than its rows need.
  static Teams for_rows(int64_t rows, int64_t turns, bool lie_side_by_side,
                        int most_threads = kUsualThreads) {
    const int abreast = lie_side_by_side ? power_of_two(rows, 1, kWarpSize) : 1;
    const int size = power_of_two(ceil_div(turns, 2), 1, most_threads / abreast);
    const int count = power_of_two(rows, std::max(kWarpSize / size, abreast),
                                   std::max(kUsualThreads / size, abreast));
    return {count, size, lie_side_by_side};
  }

  // With the shared memory that `reduce` and `scan` need for a T.
  template <class T>
  Grid grid(int64_t blocks) const {
    return {blocks, threads(), threads() * int64_t{sizeof(T)}};
  }

  int threads() const { return count * size; }
  int64_t blocks_for(int64_t jobs) const { return ceil_div(jobs, count); }

  __device__ int team(int thread = thread_number()) const {
    return interleaved ? thread & (count - 1) : thread >> shift_of(size);
  }
  __device__ int member(int thread = thread_number()) const {
    return interleaved ? thread >> shift_of(count) : thread & (size - 1);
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

  template <class T>
  struct Scanned {
    T before;  // Of the earlier members.
    T total;
  };

  // Joins the members' values in their order, in a tree that the sizes fix. The whole block calls
  // this, as often as it likes.
  template <class T, class Join>
  __device__ Scanned<T> scan(T value, const T& identity, const Join& join) const {
    const int low = interleaved ? count : 1;
    const int high = low * size;
    T before = identity;
    int bit = low;
    for (; bit < high && bit < kWarpSize; bit *= 2) {
      const T other = exchange(value, bit);
      if ((thread_number() & bit) == 0) {
        value = join(value, other);
      } else {
        before = join(other, before);
        value = join(other, value);
      }
    }
    if (bit >= high) return {before, value};
    T* totals = shared_memory<T>();
    totals[thread_number()] = value;
    __syncthreads();
    const int own = thread_number() & (high - bit);
    T total = identity;
    for (int other = 0; other < high; other += bit) {
      if (other == own) before = join(total, before);
      total = join(total, totals[thread_number() - own + other]);
    }
    __syncthreads();
    return {before, total};
  }

  template <class T, class Join>
  __device__ T reduce(const T& value, const T& identity, const Join& join) const {
    return scan(value, identity, join).total;
  }

 private:
  // Gives the value of the thread whose number differs in `bit`.
  template <class T>
  __device__ static T exchange(T value, int bit) {
    using Unit = std::conditional_t<alignof(T) == 4, float, double>;
    auto units = same_bits<std::array<Unit, sizeof(T) / alignof(T)>>(value);
    FOOTHILL_UNROLL
    for (Unit& unit : units) unit = static_cast<Unit>(__shfl_xor_sync(~0U, unit, bit));
    return same_bits<T>(units);
  }

  __device__ static int shift_of(int power) { return __ffs(power) - 1; }
};

// Cuts each row's turns into parts, each of which has a block of its own.
class Parts {
 public:
  struct Part {
    int64_t group;  // Of rows, for Teams::job.
    int64_t number;
    int64_t begin;
    int64_t end;
  };

  Parts(int64_t turns, int64_t wanted)
      : turns_(turns),
        length_(std::max<int64_t>(ceil_div(turns, std::max<int64_t>(wanted, 1)), 1)),
        count_(std::max<int64_t>(ceil_div(turns, length_), 1)),
        divider_(count_) {}

  // How many keep the GPU busy, if a member is to have a few turns.
  static int64_t to_fill(const Gpu& gpu, int64_t groups, const Teams& teams, int64_t turns) {
    return std::min(8 * gpu.multiprocessors() / groups, turns / (4 * teams.size));
  }

  __host__ __device__ int64_t count() const { return count_; }

  __device__ Part of(int64_t block) const {
    const int64_t group = divider_.divide(block);
    const int64_t number = block - group * count_;
    return {group, number, number * length_, std::min((number + 1) * length_, turns_)};
  }

 private:
  int64_t turns_;
  int64_t length_;
  int64_t count_;
  math::Divider<> divider_;
};

}  // namespace foothill::cuda
