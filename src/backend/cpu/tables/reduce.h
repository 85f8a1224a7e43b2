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

struct ReduceKernels {
  std::array<ByDType<FoldKernels>, kFoldCount> folds;  // For i32, i64, f32 and f64.
};

}  // namespace foothill::cpu
