// The gradients of reflection and replication padding.
#include <algorithm>

#include "ops/movement/planners.h"
#include "ops/windows/linear_map.h"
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

}  // namespace

void plan_edge_pad_backward(Plan& plan, PadMode mode, size_t rank, const Tensor& gradient,
                            const Tensor& self, const Dims& padding, const Tensor& out) {
  require_gradient_of(self, gradient, out);
  require_shape(gradient, padded_shape(mode, rank, self, padding), "self's shape with its padding");
  add_transposed_maps(plan, out, gradient, rank, [&](size_t i, LinearMap& map) {
    const int64_t last = map.inputs() - 1;
    for (int64_t j = 0; j < map.outputs(); ++j) {
      const int64_t place = j - padding[2 * (rank - 1 - i)];
      const int64_t nearest = std::clamp<int64_t>(place, 0, last);
      map.add(j, mode == PadMode::kReflect ? 2 * nearest - place : nearest, 1);
    }
  });
}

}  // namespace foothill::ops
