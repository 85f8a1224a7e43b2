// Operators that are linear, and treat each of their last dimensions by itself.
#pragma once

#include <optional>

#include "ops/common/checks.h"

namespace foothill::ops {

// What one dimension's pass does. The step gets the source with `taps` as an extra last dimension,
// if there are any, along which its elements repeat.
struct Pass {
  Primitive primitive;
  int64_t taps = 0;
};

// Gives the pass for the i-th of the dimensions, which is `dim`; or nothing, to leave it as it is.
using PassOf = FunctionRef<std::optional<Pass>(size_t i, size_t dim)>;

// out = source, after a pass along each of its last `rank` dimensions. 16-bit floats are rounded
// once.
void add_passes(PlanBuilder builder, const View& out, View source, size_t rank, PassOf pass_of);

// The same with Resample steps. If `is_transposed`, the source is the gradient of a resampling of
// `out`.
void add_resampling(PlanBuilder builder, const View& out, const View& source, size_t rank,
                    bool is_transposed, FunctionRef<math::Resampling(size_t i)> resampling_of);

}  // namespace foothill::ops
