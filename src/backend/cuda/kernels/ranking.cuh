// The order of each row's elements, which sorting, selecting and sampling start from.
#pragma once

#include "backend/cuda/kernels/locator.cuh"
#include "backend/cuda/kernels/operands.cuh"
#include "backend/cuda/nests.h"

namespace foothill::cuda {

// An operand as lines along its last dimension, in row-major order.
struct Lines {
  explicit Lines(const Operand& operand) : elements(operand) {
    if (!operand) return;
    length = operand.shape().back();
    step = operand.strides()->back();
    starts = Locator<1>(
        nest_over(operand.shape(), 0, operand.rank() - 1, Order::kRowMajor, {*operand.strides()}));
  }

  __device__ int64_t offset(int64_t line, int64_t position) const {
    return starts.offsets(line)[0] + position * step;
  }

  Elements elements;
  int64_t length = 0;
  int64_t step = 0;
  Locator<1> starts;
};

struct Ranked {
  Lines source;
  const int64_t* positions;

  __device__ int64_t position(int64_t row, int64_t place) const {
    return positions[row * source.length + place];
  }
  template <class T>
  __device__ T value(int64_t row, int64_t place) const {
    return source.elements.read<T>(source.offset(row, position(row, place)));
  }
};

// Stable, with NaN as the largest value. The source is not empty.
class Ranking {
 public:
  Ranking(const Machine& machine, const Operand& source, bool descending);

  Ranked ranked() const { return {source_, positions_.as<int64_t>()}; }

 private:
  Lines source_;
  Scratch positions_;
};

}  // namespace foothill::cuda
