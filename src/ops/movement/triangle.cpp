#include "ops/common/steps.h"
#include "ops/movement/planners.h"

namespace foothill::ops {

void plan_tril_or_triu(Plan& plan, bool upper, const Tensor& self, int64_t diagonal,
                       const Tensor& out) {
  require_movable(self, out);
  require_rank(self, 2, kUsualMaxRank);
  require_same_shape(out, self);
  plan.add(Triangle{upper, diagonal}, out, self);
}

void plan_eye(Plan& plan, int64_t rows, int64_t columns, const Tensor& out) {
  require_shape(out, {rows, columns}, "[n, m]");
  const View diagonal = steps::diagonal_of(out);
  add_copy(plan, out, steps::filled(0, out.shape(), out.dtype));
  add_copy(plan, diagonal, steps::filled(1, diagonal.shape(), out.dtype));
}

void plan_fill_diagonal(Plan& plan, const Tensor& self, const Tensor& value, bool wraps) {
  require_rank(self, 2, kUsualMaxRank);
  if (self.rank() > 2 && self.shape() != Dims(self.rank(), self.shape()[0])) {
    refuse("selfRef has shape {}; beyond rank 2 its sizes must be equal", to_string(self.shape()));
  }
  const Scalar element = fill_value(value, self);
  const auto fill = [&](const View& view) {
    add_copy(plan, view, View::of_constant(element, view.shape()));
  };
  // A tall matrix is cut into squares, with a row left out after each.
  const int64_t rows = self.shape()[0];
  const int64_t period = self.shape()[1] + 1;
  const int64_t squares = wraps ? rows / period : 0;
  if (squares > 0) {
    View diagonals = unsqueezed(steps::diagonal_of(self), 0, squares);
    diagonals.layout.strides[0] = squares > 1 ? period * self.layout.strides[0] : 0;
    fill(diagonals);
  }
  fill(steps::diagonal_of(sliced(self, 0, squares * period, rows - squares * period)));
}

}  // namespace foothill::ops
