#include "aclnnop/aclnn_eye.h"
#include "aclnnop/aclnn_fill_diagonal.h"
#include "aclnnop/aclnn_tril.h"
#include "aclnnop/aclnn_triu.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

template <bool Upper>
void triangle(Plan& plan, const Tensor& self, int64_t diagonal, const Tensor& out) {
  require_movable(self, out);
  require_rank(self, 2, kUsualMaxRank);
  require_same_shape(out, self);
  plan.add(Triangle{Upper, diagonal}, out, self);
}

void eye(Plan& plan, int64_t rows, int64_t columns, const Tensor& out) {
  require_dtype(out, kElementTypes);
  require_shape(out, {rows, columns}, "[n, m]");
  const View diagonal = steps::diagonal_of(out);
  add_copy(plan, out, steps::filled(0, out.shape(), out.dtype));
  add_copy(plan, diagonal, steps::filled(1, diagonal.shape(), out.dtype));
}

void fill_diagonal(Plan& plan, const Tensor& self, const Tensor& value, bool wraps) {
  require_dtype(self, kElementTypes);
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

}  // namespace

aclnnStatus aclnnTrilGetWorkspaceSize(const aclTensor* self, int64_t diagonal, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTril", triangle<false>, {workspaceSize, executor}, In{"self", self},
                 diagonal, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTril)

aclnnStatus aclnnInplaceTrilGetWorkspaceSize(aclTensor* selfRef, int64_t diagonal,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceTril", in_place(triangle<false>), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, diagonal);
}
FOOTHILL_PHASE_TWO(aclnnInplaceTril)

aclnnStatus aclnnTriuGetWorkspaceSize(const aclTensor* self, int64_t diagonal, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTriu", triangle<true>, {workspaceSize, executor}, In{"self", self}, diagonal,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTriu)

aclnnStatus aclnnInplaceTriuGetWorkspaceSize(aclTensor* selfRef, int64_t diagonal,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceTriu", in_place(triangle<true>), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, diagonal);
}
FOOTHILL_PHASE_TWO(aclnnInplaceTriu)

aclnnStatus aclnnEyeGetWorkspaceSize(int64_t n, int64_t m, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnEye", eye, {workspaceSize, executor}, n, m, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnEye)

aclnnStatus aclnnInplaceFillDiagonalGetWorkspaceSize(aclTensor* selfRef, const aclScalar* value,
                                                     bool wrap, uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnInplaceFillDiagonal", fill_diagonal, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"value", value}, wrap);
}
FOOTHILL_PHASE_TWO(aclnnInplaceFillDiagonal)
