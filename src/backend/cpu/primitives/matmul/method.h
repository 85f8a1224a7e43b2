// Chooses among the kernels for a matrix product.
#pragma once

#include "backend/cpu/primitives/matmul/gemm.h"
#include "base/axes.h"

namespace foothill::cpu {

// The last two dimensions of an operand, in its first batch member.
inline Block matrix_of(const Operand& operand) {
  const size_t rank = operand.rank();
  return {operand.data, operand.dtype, operand.stride(rank - 2), operand.stride(rank - 1)};
}

// How products like a model are done. It follows from dtypes, shapes and strides alone.
class ProductMethod {
 public:
  // The operands are cast to `dtype`.
  ProductMethod(const Kernels& kernels, DType dtype, const Product& model);

  // On the calling thread alone, if there is no machine.
  void apply(const Product& product, const Machine* machine) const;

 private:
  Product turned(const Product& product) const { return turns_ ? product.transposed() : product; }
  bool is_ready(const Block& block, int64_t columns) const {
    return block.dtype == sums_ && (block.column_stride == 1 || columns == 1);
  }
  void apply_to_few_rows(Product product, const Machine* machine) const;
  void multiply_columns(const Product& product) const;

  const Kernels& kernels_;
  DType sums_;
  bool has_bytes_;
  bool turns_;
  FewRowsKernel few_rows_;
};

// Products like `first`. The batch's strides are those of out, a, b and the bias.
void multiply_batch(const Machine& machine, DType dtype, Product first, Axes batch);

}  // namespace foothill::cpu
