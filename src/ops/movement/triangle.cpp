#include "ops/common/indices.h"
#include "ops/movement/planners.h"

namespace foothill::ops {

void plan_tril_or_triu(PlanBuilder builder, bool upper, const Tensor& self, int64_t diagonal,
                       const Tensor& out) {
  require_movable(self, out);
  require_rank(self, 2, kUsualMaxRank);
  require_same_shape(out, self);
  builder.add(Triangle{upper, diagonal}, out, self);
}

void plan_eye(PlanBuilder builder, int64_t rows, int64_t columns, const Tensor& out) {
  require_shape(out, {rows, columns}, "[n, m]");
  const View diagonal = diagonal_of(out);
  builder.store(out, filled(0, out.shape(), out.dtype));
  builder.store(diagonal, filled(1, diagonal.shape(), out.dtype));
}

void plan_fill_diagonal(PlanBuilder builder, const Tensor& self, const Tensor& value, bool wraps) {
  require_rank(self, 2, kUsualMaxRank);
  if (self.rank() > 2 && self.shape() != Dims(self.rank(), self.shape()[0])) {
    refuse("selfRef has shape {}; beyond rank 2 its sizes must be equal", to_string(self.shape()));
  }
  const Scalar element = fill_value(value, self);
  const auto fill = [&](const View& view) {
    builder.store(view, View::of_constant(element, view.shape()));
  };
  // A tall matrix is cut into squares, with a row left out after each.
  const int64_t rows = self.shape()[0];
  const int64_t period = self.shape()[1] + 1;
  const int64_t squares = wraps ? rows / period : 0;
  if (squares > 0) {
    View diagonals = unsqueezed(diagonal_of(self), 0, squares);
    diagonals.layout.strides[0] = squares > 1 ? period * self.layout.strides[0] : 0;
    fill(diagonals);
  }
  fill(diagonal_of(sliced(self, 0, squares * period, rows - squares * period)));
}

}  // namespace foothill::ops
