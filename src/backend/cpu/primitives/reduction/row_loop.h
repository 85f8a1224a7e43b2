// The loop behind kernels that need whole rows. It hands over batches of rows whose elements are
// adjacent and of the wanted dtypes, staging them where it must.
#pragma once

#include <array>
#include <span>

#include "backend/cpu/machine.h"
#include "base/function_ref.h"

namespace foothill::cpu {

inline constexpr size_t kMaxRowOperands = 4;

struct RowOperand {
  Operand operand;
  DType dtype;  // What the kernel sees.
  bool is_output = false;
};

struct RowBatch {
  std::array<Block, kMaxRowOperands> blocks;
  int64_t rows;
  int64_t position;  // The first row's, in row-major order.
  int64_t position_step;

  template <class T>
  T* row(size_t operand, int64_t number) const {
    return reinterpret_cast<T*>(blocks[operand].at(number, 0).data);
  }
};

// A row is the last `row_rank` dimensions; the others are the same for all operands, which must not
// be empty. The first is an output and the second the source, and the kernel may get one block for
// both. It is called from several threads, with `fewest_rows` at a time where there are so many.
void for_each_row_batch(const Machine& machine, std::span<const RowOperand> operands,
                        size_t row_rank, FunctionRef<void(const RowBatch&)> kernel,
                        int64_t fewest_rows = 1);

}  // namespace foothill::cpu
