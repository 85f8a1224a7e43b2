#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

inline void require_cube_math_type(int8_t cube_math_type) {
  constexpr int kLastCubeMathType = 4;
  if (cube_math_type < 0 || cube_math_type > kLastCubeMathType) {
    refuse("cubeMathType is {}; it must be 0 to {}", int{cube_math_type}, kLastCubeMathType);
  }
}

// Requires that a's rows are as long as b's columns. A vector is one row of a, or one column of b.
inline void require_matching_depth(const Tensor& a, const Tensor& b) {
  const int64_t columns = a.shape()[a.rank() - 1];
  const int64_t rows = b.shape()[b.rank() == 1 ? 0 : b.rank() - 2];
  if (columns != rows) {
    refuse(
        "{} has shape {} and {} has shape {}; the sizes that are summed over, {} and {}, must be "
        "equal",
        a.name, to_string(a.shape()), b.name, to_string(b.shape()), columns, rows);
  }
}

// With a stride of 0, the number of multiply-adds can overflow int64.
inline void require_countable(const Tensor& a, const Tensor& out) {
  const int64_t depth = a.shape()[a.rank() - 1];
  int64_t terms = 0;
  if (__builtin_mul_overflow(out.count(), depth, &terms) || terms > kMaxSpanBytes) {
    refuse("{} has shape {} and {} has shape {}; a product may have at most {} terms in all",
           a.name, to_string(a.shape()), out.name, to_string(out.shape()), kMaxSpanBytes);
  }
}

}  // namespace foothill::ops
