#include <algorithm>
#include <array>

#include "ops/attention/heads.h"
#include "ops/attention/planners.h"

namespace foothill::ops {

void plan_rotary_embedding(PlanBuilder builder, const Tensor& x, const Tensor& cos,
                           const Tensor& sin, int64_t mode, const Tensor& out) {
  require_same_dtype(sin, cos);
  if (mode != 0 && mode != 1) refuse("mode is {}; it must be 0 (halves) or 1 (neighbours)", mode);
  require_rank(x, 1, kUsualMaxRank);
  if (x.shape().back() % 2 != 0) {
    refuse("x has shape {}; its last size must be even", to_string(x.shape()));
  }
  require_same_shape(out, x);
  builder.add(Rotate{mode == 1}, out, x, broadcast_input(cos, x.shape(), "x's shape"),
              broadcast_input(sin, x.shape(), "x's shape"));
}

}  // namespace foothill::ops
