// Substitution by halves: the first half is solved, the matrix product takes it out of the second,
// and then that is solved. Solved rows are kept negated, since the product can only add.
#include <algorithm>
#include <array>
#include <complex>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kSmallestPart = 12;
constexpr int64_t kMostColumns = 192;

// The rows of a tile are padded to a multiple of this, which lets the compiler use vectors.
constexpr int64_t kRun = 4;

template <class T>
T* row_of(const Block& tile, int64_t row) {
  return reinterpret_cast<T*>(tile.data) + row * tile.row_stride;
}

// `a` is dense, and has as many rows and columns as `x` has rows.
template <class T>
void substitute(const SolveTriangular& solve, const Block& a, const Block& x, BlockShape shape) {
  for (int64_t step = 0; step < shape.rows; ++step) {
    const int64_t row = solve.upper ? shape.rows - 1 - step : step;
    const Range solved = solve.upper ? Range{row + 1, shape.rows} : Range{0, row};
    const T* factors = row_of<T>(a, row);
    for (int64_t column = 0; column < shape.columns; column += kRun) {
      std::array<T, kRun> sums;
      std::copy_n(row_of<T>(x, row) + column, kRun, sums.data());
      for (int64_t j = solved.begin; j < solved.end; ++j) {
        const T* known = row_of<T>(x, j) + column;
        for (int64_t i = 0; i < kRun; ++i) sums[i] += factors[j] * known[i];
      }
      if (!solve.unit_diagonal) {
        for (T& sum : sums) sum /= factors[row];
      }
      for (int64_t i = 0; i < kRun; ++i) row_of<T>(x, row)[column + i] = -sums[i];
    }
  }
}

template <class T>
void negate(const Block& x, BlockShape shape) {
  for (int64_t row = 0; row < shape.rows; ++row) {
    T* values = row_of<T>(x, row);
    for (int64_t column = 0; column < shape.columns; column += kRun) {
      for (int64_t i = 0; i < kRun; ++i) values[column + i] = -values[column + i];
    }
  }
}

struct Loops {
  void (*substitute)(const SolveTriangular& solve, const Block& a, const Block& x,
                     BlockShape shape);
  void (*negate)(const Block& x, BlockShape shape);
};

template <class T>
constexpr Loops kLoops{substitute<T>, negate<T>};

Loops loops_for(DType dtype) {
  switch (dtype) {
    case DType::kF32: return kLoops<float>;
    case DType::kF64: return kLoops<double>;
    case DType::kC64: return kLoops<std::complex<float>>;
    default: return kLoops<std::complex<double>>;
  }
}

// A task solves some columns of one matrix. A column's values do not depend on the others.
class Solver {
 public:
  Solver(const Machine& machine, const SolveTriangular& solve, Operands operands)
      : kernels_(machine.kernels),
        solve_(solve),
        operands_(operands),
        dtype_(computed(operands[SolveTriangular::kA].dtype)),
        loops_(loops_for(dtype_)),
        row_dim_(operands[SolveTriangular::kOut].rank() - 2),
        shape_{operands[SolveTriangular::kOut].shape()[row_dim_],
               operands[SolveTriangular::kOut].shape()[row_dim_ + 1]},
        matrices_(axes_of(
            operands[SolveTriangular::kOut].layout->dimensions(0, row_dim_).shape,
            {operands[SolveTriangular::kOut].strides(), operands[SolveTriangular::kB].strides(),
             operands[SolveTriangular::kA].strides()})) {
    const int64_t wanted_parts = ceil_div(machine.pool.threads(), iteration_count(matrices_));
    const int64_t parts = round_up(ceil_div(shape_.columns, kMostColumns), wanted_parts);
    columns_ = std::min(round_up(ceil_div(shape_.columns, parts), 16), shape_.columns);
    parts_ = ceil_div(shape_.columns, columns_);
  }

  int64_t task_count() const { return iteration_count(matrices_) * parts_; }
  int64_t grain() const { return grain_for_products(shape_.rows * columns_, shape_.rows + 16); }

  void operator()(int64_t begin, int64_t end) const {
    const int64_t pitch = padded_pitch(round_up(columns_, kRun), dtype_);
    const int64_t bytes = shape_.rows * pitch * size_of(dtype_);
    const Scratch tile(bytes);
    const Block x{tile.data(), dtype_, pitch, 1};
    for (int64_t task = begin; task < end; ++task) {
      const Odometer matrix(matrices_, task / parts_);
      const int64_t column = task % parts_ * columns_;
      const BlockShape part{shape_.rows, std::min(columns_, shape_.columns - column)};
      if (part.columns % kRun != 0) std::fill_n(tile.data(), bytes, std::byte{0});
      copy_block(kernels_, x, block(matrix, 1).at(0, column), part);
      solve_part(block(matrix, 2), x, part);
      loops_.negate(x, part);
      copy_block(kernels_, block(matrix, 0).at(0, column), x, part);
    }
  }

 private:
  Block block(const Odometer& matrix, size_t k) const {
    const Operand& operand = operands_[k];
    return {operand.at(matrix.offset(k)), operand.dtype, operand.stride(row_dim_),
            operand.stride(row_dim_ + 1)};
  }

  void solve_part(const Block& a, const Block& x, BlockShape shape) const {
    if (shape.rows <= kSmallestPart) {
      alignas(kCacheLine) std::array<std::byte, kSmallestPart * kSmallestPart * kMaxElementSize>
          copy;
      const Block dense{copy.data(), dtype_, shape.rows, 1};
      copy_block(kernels_, dense, a, {shape.rows, shape.rows});
      return loops_.substitute(solve_, dense, x, shape);
    }
    const int64_t middle = round_up(shape.rows / 2, kSmallestPart);
    Range first{0, middle};
    Range second{middle, shape.rows};
    if (solve_.upper) std::swap(first, second);
    solve_part(a.at(first.begin, first.begin), x.at(first.begin, 0), {first.size(), shape.columns});
    multiply_serially(kernels_, dtype_,
                      {x.at(second.begin, 0), a.at(second.begin, first.begin), x.at(first.begin, 0),
                       second.size(), shape.columns, first.size()},
                      true);
    solve_part(a.at(second.begin, second.begin), x.at(second.begin, 0),
               {second.size(), shape.columns});
  }

  const Kernels& kernels_;
  const SolveTriangular& solve_;
  Operands operands_;
  DType dtype_;
  Loops loops_;
  size_t row_dim_;
  BlockShape shape_;
  Axes matrices_;
  int64_t columns_;
  int64_t parts_;
};

}  // namespace

Outcome run(const Machine& machine, const SolveTriangular& solve, Operands operands) {
  if (operands[SolveTriangular::kOut].count() == 0) return Outcome::kDone;
  const Solver solver(machine, solve, operands);
  machine.pool.parallel_for(solver.task_count(), solver.grain(), solver);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
