// Several operands of one shape, of any rank, as rows that threads take a quad at a time.
#pragma once

#include <cstdlib>

#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/locator.cuh"
#include "backend/cuda/nests.h"

namespace foothill::cuda {

// Where a quad lies in each of N operands.
template <size_t N>
struct Place {
  std::array<int64_t, N> offsets;
  std::array<int64_t, N> steps;
  int64_t position;  // Of its first element, in the order of the axes.
  int size;

  __device__ int64_t offset(size_t operand, int i) const {
    return offsets[operand] + i * steps[operand];
  }

  template <class T>
  __device__ Quad<T> read(const Elements& elements, size_t operand) const {
    return elements.read<T>(offsets[operand], steps[operand], size);
  }

  template <class T>
  __device__ void write(const Elements& elements, size_t operand, const Quad<T>& quad) const {
    elements.write(offsets[operand], steps[operand], size, quad);
  }

  // Calls visit(i) for each of its elements.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      if (i < size) visit(i);
    }
  }
};

// A loop nest whose innermost runs are cut into quads.
template <size_t N>
class Quads {
 public:
  using Starts = std::array<int64_t, N>;

  explicit Quads(Axes axes) {
    const Axis run = extract_axis(axes);
    run_length_ = run.size;
    per_run_ = ceil_div(run.size, kQuad);
    count_ = per_run_ * iteration_count(axes);
    by_run_ = math::Divider<>(std::max<int64_t>(per_run_, 1));
    std::copy_n(run.strides.begin(), N, steps_.begin());
    runs_ = Locator<N>(axes);
  }

  __host__ __device__ int64_t count() const { return count_; }

  __device__ Place<N> at(int64_t quad, const Starts& starts = {}) const {
    Place<N> place{starts, steps_, 0, 0};
    if (per_run_ < count_) {
      const int64_t run = by_run_.divide(quad);
      const Starts more = runs_.offsets(run);
      FOOTHILL_UNROLL
      for (size_t k = 0; k < N; ++k) place.offsets[k] += more[k];
      place.position = run * run_length_;
      quad -= run * per_run_;
    }
    const int64_t column = quad * kQuad;
    FOOTHILL_UNROLL
    for (size_t k = 0; k < N; ++k) place.offsets[k] += column * steps_[k];
    place.position += column;
    place.size = run_length_ - column < kQuad ? static_cast<int>(run_length_ - column) : kQuad;
    return place;
  }

 private:
  int64_t run_length_;
  int64_t per_run_;
  int64_t count_;
  math::Divider<> by_run_;
  Starts steps_;
  Locator<N> runs_;
};

template <size_t N, class Work>
struct AtPlace {
  Work work;
  Quads<N> quads;

  __device__ void operator()(int64_t item) const { work(quads.at(item)); }
};

// Calls work(place) for each quad of a loop nest.
template <size_t N, class Work>
void for_each_quad(const Machine& machine, const Axes& axes, const Work& work) {
  const Quads<N> quads(axes);
  for_each_item(machine, quads.count(), AtPlace<N, Work>{work, quads});
}

// The first operand is the one whose layout matters most.
template <size_t N>
struct Rows {
  Rows(const Axes& across, const Axes& along)
      : count(iteration_count(across)),
        length(iteration_count(along)),
        lie_side_by_side(!across.empty() && !along.empty() && across[0].strides[0] != 0 &&
                         std::abs(across[0].strides[0]) < std::abs(along[0].strides[0])),
        starts(across),
        quads(along) {}

  int64_t count;
  int64_t length;
  bool lie_side_by_side;  // Neighbours in memory are of neighbouring rows.
  Locator<N> starts;
  Quads<N> quads;
};

}  // namespace foothill::cuda
