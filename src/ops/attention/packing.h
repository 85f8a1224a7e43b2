// Steps that find the sequence of each row of a packed batch, so that no plan lists the rows.
#pragma once

#include <vector>

#include "ops/common/checks.h"

namespace foothill::ops {

// For each of `rows`, how many of the running totals it has reached: the number of its sequence.
inline View sequence_of_each(PlanBuilder builder, const View& ends, const View& rows) {
  return builder.add_temporary(Search{DType::kI64, /*counts_equals=*/true}, DType::kI64,
                               rows.shape(), ends, rows);
}

// The slices of `source` along its first dimension that `index` names.
inline View rows_at(PlanBuilder builder, const View& source, const View& index) {
  Dims shape = index.shape();
  shape.append(std::span(source.shape()).subspan(1));
  return builder.add_temporary(GatherSlices{0}, source.dtype, shape, source, index);
}

// A vector as a column.
inline View column(const View& vector) { return unsqueezed(vector, 1); }

}  // namespace foothill::ops
