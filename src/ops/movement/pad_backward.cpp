// The gradients of reflection and replication padding.
#include <algorithm>

#include "math/formula_list.h"
#include "ops/common/pieces.h"
#include "ops/movement/planners.h"
#include "ops/windows/sliding.h"

namespace foothill::ops {
namespace {

Dims padded_shape(PadMode mode, size_t rank, const Tensor& self, const Dims& padding) {
  require_rank(self, rank + 1, rank + 2);
  if (padding.size() != 2 * rank)
    refuse("padding has {} values; it must have {}", padding.size(), 2 * rank);
  Dims shape = self.shape();
  for (size_t i = 0; i < padding.size(); ++i) {
    const size_t d = self.rank() - 1 - i / 2;
    const int64_t length = self.shape()[d];
    if (length == 0)
      refuse("self has shape {}; what is padded must not be empty", to_string(self.shape()));
    const int64_t most = mode == PadMode::kReflect ? length - 1 : kMaxSpanBytes;
    if (padding[i] < -kMaxSpanBytes || padding[i] > most)
      refuse("padding holds {}; it must be in [-2^56, {}]", padding[i], most);
    shape[d] += padding[i];
  }
  return shape;
}

// Adds the borders of `padded` along one dimension to the elements that they repeat, in place, and
// returns the rest.
View fold_borders(PlanBuilder builder, PadMode mode, const View& padded, size_t dim, int64_t before,
                  int64_t length) {
  for (const bool is_far_end : {false, true}) {
    const View line = is_far_end ? flipped(padded, dim) : padded;
    const int64_t width = is_far_end ? padded.shape()[dim] - before - length : before;
    if (width == 0) continue;
    const View border = sliced(line, dim, 0, width);
    if (mode == PadMode::kReflect) {
      const View mirrored = sliced(line, dim, width + 1, width);
      builder.store(mirrored, Formula::kAdd, {mirrored, flipped(border, dim)});
    } else {
      const View edge = with_dim_moved(sliced(line, dim, width, 1), dim, line.rank() - 1);
      builder.store(edge, Formula::kAdd,
                    {edge, builder.sum(with_dim_moved(border, dim, line.rank() - 1))});
    }
  }
  return sliced(padded, dim, before, length);
}

}  // namespace

void plan_edge_pad_backward(PlanBuilder builder, PadMode mode, size_t rank, const Tensor& gradient,
                            const Tensor& self, const Dims& given_padding, const Tensor& out) {
  require_gradient_of(self, gradient, out);
  require_shape(gradient, padded_shape(mode, rank, self, given_padding),
                "self's shape with its padding");
  if (gradient.count() == 0) return builder.store(out, filled(0, {}, out.dtype));
  builder = builder.in(computed(out.dtype));
  // A cut that reaches into the opposite border only shortens that, if it repeats one element.
  Dims padding = given_padding;
  for (size_t i = 0; i < padding.size() && mode != PadMode::kReflect; ++i) {
    const int64_t excess =
        std::max<int64_t>(1 - self.shape()[self.rank() - 1 - i / 2] - padding[i], 0);
    padding[i] += excess;
    padding[i ^ 1U] -= excess;
  }
  // What a negative padding has cut off comes back as zeros.
  Dims shape = self.shape();
  Dims cut(self.rank(), 0);
  for (size_t i = 0; i < padding.size(); ++i) {
    const size_t d = self.rank() - 1 - i / 2;
    shape[d] += std::max<int64_t>(padding[i], 0);
    if (i % 2 == 0) cut[d] = std::max<int64_t>(-padding[i], 0);
  }
  View sums = builder.empty(shape);
  add_constant_pad(builder, sums, gradient, cut, Scalar().to(sums.dtype));
  for (size_t i = 0; i < rank; ++i) {
    const size_t d = self.rank() - 1 - i;
    sums =
        fold_borders(builder, mode, sums, d, std::max<int64_t>(padding[2 * i], 0), self.shape()[d]);
  }
  builder.store(out, sums);
}

}  // namespace foothill::ops
