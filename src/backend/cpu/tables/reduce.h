#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

enum class Fold : uint8_t {
  kSum,
  kMagnitudes,  // This and the next are for floats.
  kSquares,
  kProduct,
  kMax,
  kMin,
  kPositionOfMax,
  kPositionOfMin,
};

inline constexpr size_t kFoldCount = 8;

// The state of several reductions. Only the folds that give a position use `positions`.
struct Totals {
  std::byte* values;
  int64_t* positions;
};

// The blocks' columns are adjacent. The order of operations is the same on all instruction sets.
struct FoldKernels {
  // `position` is that of the first element that each total gets.
  using Add = void (*)(Totals totals, const Block& in, BlockShape shape, int64_t position);

  DType total;
  void (*start)(Totals totals, int64_t count);
  Add along;   // Each row goes to one total.
  Add across;  // Each column does.
  void (*merge)(Totals totals, Totals later, int64_t count);
};

// Adds factors[r] * rows[r] to the totals, for one row after another. The rows have `columns`
// adjacent elements, and the rest is of the type that those are computed in. Meanwhile it
// prefetches the rows `count` further on in the list.
using AddRowsKernel = void (*)(void* totals, const void* const* rows, const void* factors,
                               int64_t count, int64_t columns);

struct ReduceKernels {
  ByDType<AddRowsKernel> add_rows;                     // For floats.
  std::array<ByDType<FoldKernels>, kFoldCount> folds;  // For i32, i64, f32 and f64.
};

}  // namespace foothill::cpu
