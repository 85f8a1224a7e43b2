#include <optional>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

// With up to this many rows, packing b would cost more than it saves.
constexpr int64_t kMostRowsForDots = 12;
constexpr int64_t kMostRowsForScaledRows = 4;

// Threads share the columns in units of whole cache lines.
constexpr int64_t kColumnUnit = 16;

// The sums of this many columns stay in the first-level cache.
constexpr int64_t kColumnsAtOnce = 1024;

// The kernel that reads b where it lies, if the product has one.
FewRowsKernel few_rows_kernel(const Kernels& kernels, DType sums, const Product& product) {
  const Block& b = product.b;
  if (computed(b.dtype) != sums || product.k == 0) return nullptr;
  if (b.row_stride == 1 && product.m <= kMostRowsForDots) {
    return kernels.matmul->dot_columns[ordinal(b.dtype)];
  }
  if (b.column_stride == 1 && product.m <= kMostRowsForScaledRows) {
    return kernels.matmul->add_scaled_rows[ordinal(b.dtype)];
  }
  return nullptr;
}

// How each product of a batch is done. It follows from shapes and strides alone.
class Method {
 public:
  Method(const Kernels& kernels, DType sums, const Product& model)
      : kernels_(kernels),
        sums_(sums),
        turns_(model.n < model.m),
        few_rows_(few_rows_kernel(kernels, sums, turned(model))) {
    if (few_rows_ != nullptr) return;
    turns_ = !turns_;
    few_rows_ = few_rows_kernel(kernels, sums, turned(model));
  }

  // On the calling thread alone, if there is no machine.
  void apply(const Product& product, const Machine* machine) const {
    if (few_rows_ != nullptr) return apply_to_few_rows(turned(product), machine);
    if (machine != nullptr) return multiply(*machine, sums_, product);
    multiply_serially(kernels_, sums_, product.out, product.a, product.b, product.m, product.n,
                      product.k, false);
  }

 private:
  Product turned(const Product& product) const { return turns_ ? product.transposed() : product; }

  bool is_ready(const Block& block, int64_t columns) const {
    return block.dtype == sums_ && (block.column_stride == 1 || columns == 1);
  }

  void apply_to_few_rows(Product product, const Machine* machine) const {
    std::optional<Scratch> rows;
    if (!is_ready(product.a, product.k)) {
      const Block dense{rows.emplace(product.m * product.k * size_of(sums_)).data(), sums_,
                        product.k, 1};
      copy_block(kernels_, dense, product.a, {product.m, product.k});
      product.a = dense;
    }
    if (machine == nullptr) return multiply_columns(product);
    // Memory sets the pace, so a piece may have fewer multiplications than usual.
    machine->pool.parallel_for(ceil_div(product.n, kColumnUnit),
                               grain_for_products(8 * product.m * kColumnUnit, product.k),
                               [&](int64_t begin, int64_t end) {
                                 multiply_columns(product.columns(
                                     begin * kColumnUnit, std::min(end * kColumnUnit, product.n)));
                               });
  }

  void multiply_columns(const Product& product) const {
    const bool is_direct = is_ready(product.out, product.n);
    const Scratch sums(is_direct ? 0 : product.m * kColumnsAtOnce * size_of(sums_));
    for (int64_t column = 0; column < product.n; column += kColumnsAtOnce) {
      Product part = product.columns(column, std::min(column + kColumnsAtOnce, product.n));
      const Block out = part.out;
      if (!is_direct) part.out = {sums.data(), sums_, part.n, 1};
      few_rows_(part);
      if (!is_direct) copy_block(kernels_, out, part.out, {part.m, part.n});
    }
  }

  const Kernels& kernels_;
  DType sums_;
  bool turns_;
  FewRowsKernel few_rows_;
};

Block matrix_of(const Operand& operand) {
  const size_t rank = operand.rank();
  return {operand.data, operand.dtype, operand.stride(rank - 2), operand.stride(rank - 1)};
}

// Products that share b become one with more rows, where strides allow, and b is then read once.
void fold_into_rows(Product& product, Axes& batch) {
  for (size_t i = 0; i < batch.size();) {
    const Axis axis = batch[i];
    const bool continues_rows = axis.strides[0] == product.m * product.out.row_stride &&
                                axis.strides[1] == product.m * product.a.row_stride;
    if (axis.strides[2] != 0 || (product.m > 1 && !continues_rows)) {
      ++i;
      continue;
    }
    if (product.m == 1) {
      product.out.row_stride = axis.strides[0];
      product.a.row_stride = axis.strides[1];
    }
    product.m *= axis.size;
    batch.extract(i);
  }
}

}  // namespace

Outcome run(const Machine& machine, const Matmul& matmul, Operands operands) {
  const Operand& out = operands[Matmul::kOut];
  const Operand& a = operands[Matmul::kA];
  const Operand& b = operands[Matmul::kB];
  if (out.count() == 0) return Outcome::kDone;
  const size_t rank = out.rank();
  Product first{matrix_of(out),        matrix_of(a),          matrix_of(b),
                out.shape()[rank - 2], out.shape()[rank - 1], a.shape()[rank - 1]};
  Axes batch;
  for (size_t d = rank - 2; d-- > 0;) {
    const int64_t size = out.shape()[d];
    if (size > 1) batch.push_back({size, {out.stride(d), a.stride(d), b.stride(d)}});
  }
  fold_into_rows(first, batch);

  const DType sums = kIntegers.contains(matmul.dtype) ? DType::kI64 : computed(matmul.dtype);
  const Method method(machine.kernels, sums, first);
  const auto multiply_range = [&](int64_t begin, int64_t end, const Machine* threads) {
    Odometer position(batch, begin);
    Product product = first;
    for (int64_t i = begin; i < end; ++i, position.advance()) {
      product.out.data = out.at(position.offset(0));
      product.a.data = a.at(position.offset(1));
      product.b.data = b.at(position.offset(2));
      method.apply(product, threads);
    }
  };
  // Whole products go to the threads if there are enough to balance, or they are too small to cut.
  const int64_t count = iteration_count(batch);
  const int64_t grain = grain_for_products(4 * first.m * first.n, first.k);
  const bool are_small = grain_for_products(first.m * first.n / 4, first.k) > 1;
  if (count == 1) {
    method.apply(first, &machine);
  } else if (count >= 4 * machine.pool.threads() || are_small) {
    machine.pool.parallel_for(
        count, grain, [&](int64_t begin, int64_t end) { multiply_range(begin, end, nullptr); });
  } else {
    multiply_range(0, count, &machine);
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
