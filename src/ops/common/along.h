// For operators that work along a dimension. As in PyTorch, a 0-dim tensor counts as having one.
#pragma once

#include <algorithm>

#include "ops/common/checks.h"

namespace foothill::ops {

inline size_t wrap_dim_of_any_rank(int64_t dim, const Tensor& tensor,
                                   const char* argument = "dim") {
  const auto rank = std::max<int64_t>(static_cast<int64_t>(tensor.rank()), 1);
  if (dim < -rank || dim >= rank) {
    refuse("{} names dimension {}; for {} of rank {} it must be in [{}, {})", argument, dim,
           tensor.name, tensor.rank(), -rank, rank);
  }
  return dim < 0 ? dim + rank : dim;
}

// For a step whose operands all have one shape.
inline void move_dim_last(Step& step, size_t dim) {
  const size_t rank = step.output.rank();
  if (dim + 1 == rank) return;
  const auto move = [&](View& view) {
    view = rank == 0 ? unsqueezed(view, 0) : with_dim_moved(view, dim, rank - 1);
  };
  for (View& input : step.inputs) move(input);
  for (size_t i = 0; i < step.output_count(); ++i) move(step.output_at(i));
}

}  // namespace foothill::ops
