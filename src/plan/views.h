// Other views of the same elements. Callers check the arguments first.
#pragma once

#include <optional>

#include "plan/view.h"

namespace foothill {

View broadcast(View view, const Dims& shape);

// Dimension d of the result is dimension order[d].
View permuted(const View& view, const Dims& order);
View transposed(View view, size_t a, size_t b);
// The other dimensions keep their order.
View with_dim_moved(const View& view, size_t from, size_t to);

// `count` elements along `dim`, from `start` on, `step` apart.
View sliced(View view, size_t dim, int64_t start, int64_t count, int64_t step = 1);
// The slice at `position` along `dim`, without that dimension.
View selected(View view, size_t dim, int64_t position);

// Without any dimension of size 1.
View squeezed(View view);
// With a new dimension at `dim`, along which the elements repeat.
View unsqueezed(const View& view, size_t dim, int64_t size = 1);
// `dim` becomes two, of these sizes.
View split(const View& view, size_t dim, int64_t outer, int64_t inner);

// A vector, repeated along all dimensions of `shape` but `dim`.
View broadcast_along(View vector, const Dims& shape, size_t dim = 0);
View flipped(const View& view, size_t dim);
// With the last two dimensions swapped.
View matrices_transposed(const View& view);
// The elements whose coordinates are all equal. The view has a dimension.
View diagonal_of(View view);
// The real and the imaginary part of each element, along a new last dimension.
View complex_parts(const View& view);
// An argument as the plan's steps so far have left it.
View read_back(View view);

// The same elements in row-major order, or nothing if strides cannot express that.
std::optional<View> reshaped(const View& view, const Dims& shape);

}  // namespace foothill
