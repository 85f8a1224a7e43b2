// Puts a product's operands into the form that cuBLAS takes, copying those that lack it.
#include <algorithm>
#include <array>
#include <optional>

#include "backend/cuda/blas.h"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/temporary.h"
#include "base/axes.h"
#include "math/formula_list.h"

namespace foothill::cuda {
namespace {

// The distance between an operand's runs along `inner`, if they are adjacent elements and follow
// each other along `outer`.
std::optional<int> run_distance(const Operand& operand, size_t inner, size_t outer) {
  const int64_t length = operand.shape()[inner];
  const int64_t distance = operand.shape()[outer] > 1 ? operand.stride(outer) : length;
  if ((length > 1 && operand.stride(inner) != 1) || distance < length || distance > INT32_MAX) {
    return std::nullopt;
  }
  return static_cast<int>(distance);
}

// An operand as cuBLAS takes it: itself, or row-major memory to stand in for it.
class Matrices {
 public:
  Matrices(const Machine& machine, const Operand& original, DType dtype)
      : original_(original), taken_(original), rows_(original.rank() - 2) {
    if (original.dtype == dtype && suits_blas()) return;
    distinct_ = *original.layout;
    for (size_t d = 0; d < rows_; ++d) {
      if (original.stride(d) == 0) distinct_.shape[d] = 1;
    }
    packed_ = Layout::row_major(distinct_.shape);
    repeated_ = packed_;
    repeated_.broadcast_to(original.shape());
    taken_ = {memory_.emplace(machine, packed_.count() * size_of(dtype)).data(), dtype, &repeated_};
  }

  void load(const Machine& machine) const {
    if (!memory_) return;
    copy_operand(machine, {taken_.data, taken_.dtype, &packed_},
                 {original_.data, original_.dtype, &distinct_});
  }

  void store(const Machine& machine) const {
    if (memory_) copy_operand(machine, original_, taken_);
  }

  const Operand& taken() const { return taken_; }
  const Dims* strides() const { return taken_.strides(); }
  bool is_column_major() const { return run_distance(taken_, rows_, rows_ + 1).has_value(); }

  // Those from `offset` on, or with `turned` their transposes.
  BlasMatrices at(int64_t offset, int64_t matrix_distance, bool turned) const {
    const size_t rows = turned ? rows_ + 1 : rows_;
    const size_t columns = turned ? rows_ : rows_ + 1;
    const std::optional<int> plain = run_distance(taken_, rows, columns);
    return {taken_.at(offset), taken_.dtype, !plain,
            plain.value_or(run_distance(taken_, columns, rows).value_or(0)), matrix_distance};
  }

 private:
  bool suits_blas() const {
    const int64_t* strides = taken_.strides()->data();
    // A complex tensor need only be aligned as its parts are.
    return reinterpret_cast<uintptr_t>(taken_.data) % size_of(taken_.dtype) == 0 &&
           std::all_of(strides, strides + rows_, [](int64_t stride) { return stride >= 0; }) &&
           (is_column_major() || run_distance(taken_, rows_ + 1, rows_));
  }

  const Operand& original_;
  Operand taken_;
  size_t rows_;  // The dimension.
  Layout distinct_;
  Layout packed_;
  Layout repeated_;
  std::optional<Scratch> memory_;
};

// cuBLAS has no integer products that wrap, and counts in 32 bits.
bool suits_blas(const Matmul& matmul, Operands operands) {
  const Dims& a = operands[Matmul::kA].shape();
  return category(matmul.dtype) >= Category::kFloat &&
         std::max({a[a.size() - 2], a.back(), operands[Matmul::kOut].shape().back()}) <= INT32_MAX;
}

}  // namespace

void run(const Machine& machine, const Matmul& matmul, Operands operands) {
  const Operand& result = operands[Matmul::kOut];
  if (result.count() == 0) return;
  if (operands[Matmul::kA].count() == 0) return fill_operand(machine, result, 0);
  if (!suits_blas(matmul, operands) || !has_blas()) {
    return multiply_in_tiles(machine, matmul, operands);
  }
  const size_t batch_rank = result.rank() - 2;
  const auto m = static_cast<int>(result.shape()[batch_rank]);
  const auto n = static_cast<int>(result.shape().back());
  const auto k = static_cast<int>(operands[Matmul::kA].shape().back());

  const Matrices out(machine, result,
                     result.dtype == matmul.dtype ? matmul.dtype : computed(matmul.dtype));
  const Matrices a(machine, operands[Matmul::kA], matmul.dtype);
  const Matrices b(machine, operands[Matmul::kB], matmul.dtype);
  a.load(machine);
  b.load(machine);

  // One call takes the longest run of evenly spaced matrices.
  Axes batches = axes_of(result.layout->dimensions(0, batch_rank).shape,
                         {out.strides(), a.strides(), b.strides()});
  merge_adjacent(batches);
  const Axis run = extract_axis(batches, longest_axis(batches));
  // A row-major product is the column-major product of the transposes, in the other order.
  const bool turned = !out.is_column_major();
  const int64_t most = machine.gpu.narrow_limit();
  const Blas blas(machine);
  Odometer batch(batches);
  for (int64_t left = iteration_count(batches); left > 0; --left, batch.advance()) {
    for (int64_t first = 0; first < run.size; first += most) {
      const auto at = [&](const Matrices& matrices, size_t operand) {
        const int64_t distance = run.strides[operand];
        return matrices.at(batch.offset(operand) + first * distance, distance, turned);
      };
      const auto count = static_cast<int>(std::min(most, run.size - first));
      blas.multiply(turned ? BlasProducts{at(out, 0), at(b, 2), at(a, 1), n, m, k, count}
                           : BlasProducts{at(out, 0), at(a, 1), at(b, 2), m, n, k, count});
    }
  }
  if (const Operand& bias = operands[Matmul::kBias]) {
    Layout rows = *bias.layout;
    rows.broadcast_to(result.shape());
    cuda::run(machine, Map{Formula::kAdd, matmul.dtype},
              std::array{out.taken(), out.taken(), Operand{bias.data, bias.dtype, &rows}});
  }
  out.store(machine);
}

}  // namespace foothill::cuda
