// Kernels in which each thread has an item of its own, and waits for no other.
#pragma once

#include "backend/cuda/kernels/operands.cuh"
#include "math/divider.h"

namespace foothill::cuda {

template <class Work>
struct EachItem {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int kEnoughBlocks = kBlocksOf<Work>;

  Work work;
  int64_t count;

  __device__ void operator()(int64_t block) const {
    if (const int64_t item = item_number(block); item < count) work(item);
  }
};

// Calls work(item) for each item in [0, count).
template <class Work>
void for_each_item(const Machine& machine, int64_t count, const Work& work) {
  Grid grid = Grid::covering(count);
  if (grid.blocks == 1) grid.threads = static_cast<int>(round_up(count, kWarpSize));
  launch(machine, grid, EachItem<Work>{work, count});
}

// Finds the coordinates of a row-major position, without dividing.
template <size_t Rank>
class Unraveller {
 public:
  Unraveller() = default;
  explicit Unraveller(const Coordinates<Rank>& shape) : shape_(shape) {
    for (size_t d = 0; d < Rank; ++d) {
      dividers_[d] = math::Divider<>(std::max<int64_t>(shape[d], 1));
      count_ *= shape[d];
    }
  }

  __host__ __device__ int64_t count() const { return count_; }

  __device__ Coordinates<Rank> operator()(int64_t position) const {
    Coordinates<Rank> at;
    FOOTHILL_UNROLL
    for (size_t d = Rank - 1; d > 0; --d) {
      const int64_t outer = shape_[d] == 1 ? position : dividers_[d].divide(position);
      at[d] = position - outer * shape_[d];
      position = outer;
    }
    at[0] = position;
    return at;
  }

 private:
  Coordinates<Rank> shape_{};
  std::array<math::Divider<>, Rank> dividers_{};
  int64_t count_ = 1;
};

template <size_t Rank, class Work>
struct AtCoordinates {
  static constexpr int kEnoughBlocks = kBlocksOf<Work>;

  Work work;
  Unraveller<Rank> unravel;

  __device__ void operator()(int64_t item) const { work(unravel(item)); }
};

// Calls work(coordinates) for each element of a shape.
template <size_t Rank, class Work>
void for_each_in(const Machine& machine, const Coordinates<Rank>& shape, const Work& work) {
  const Unraveller<Rank> unravel(shape);
  for_each_item(machine, unravel.count(), AtCoordinates<Rank, Work>{work, unravel});
}

// The first number in [0, count) from which on `holds` does, or else `count`.
template <class Holds>
__device__ int64_t first_where(int64_t count, const Holds& holds) {
  int64_t first = 0;
  while (first < count) {
    const int64_t middle = first + (count - first) / 2;
    if (holds(middle)) {
      count = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

}  // namespace foothill::cuda
