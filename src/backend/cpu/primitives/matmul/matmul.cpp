#include "backend/cpu/primitives/matmul/method.h"
#include "backend/cpu/primitives/primitives.h"

namespace foothill::cpu {
namespace {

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

void multiply_batch(const Machine& machine, DType dtype, Product first, Axes batch) {
  if (first.bias.data == nullptr) fold_into_rows(first, batch);
  const ProductMethod method(machine.kernels, dtype, first);
  const auto multiply_range = [&](int64_t begin, int64_t end, const Machine* threads) {
    Odometer position(batch, begin);
    Product product = first;
    for (int64_t i = begin; i < end; ++i, position.advance()) {
      size_t operand = 0;
      for (const auto member : {&Product::out, &Product::a, &Product::b, &Product::bias}) {
        const Block& block = first.*member;
        (product.*member).data = block.data + position.offset(operand++) * size_of(block.dtype);
      }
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
}

Outcome run(const Machine& machine, const Matmul& matmul, Operands operands) {
  const Operand& out = operands[Matmul::kOut];
  const Operand& a = operands[Matmul::kA];
  const Operand& b = operands[Matmul::kB];
  const Operand& bias = operands[Matmul::kBias];
  if (out.count() == 0) return Outcome::kDone;
  const size_t rank = out.rank();
  Axes batch;
  for (size_t d = rank - 2; d-- > 0;) {
    const int64_t size = out.shape()[d];
    if (size > 1) batch.push_back({size, {out.stride(d), a.stride(d), b.stride(d)}});
  }
  multiply_batch(
      machine, matmul.dtype,
      {matrix_of(out), matrix_of(a), matrix_of(b), out.shape()[rank - 2], out.shape()[rank - 1],
       a.shape()[rank - 1], bias ? Block{bias.data, bias.dtype, 0, 1} : Block{}},
      batch);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
