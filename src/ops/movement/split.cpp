// Copies consecutive parts of a tensor into tensors of their own.
#include "ops/common/pieces.h"
#include "ops/movement/planners.h"

namespace foothill::ops {
namespace {

bool add_up_to(const Dims& sizes, int64_t total) {
  for (const int64_t size : sizes) {
    if (size < 0 || size > total) return false;
    total -= size;
  }
  return total == 0;
}

}  // namespace

void plan_split_with_size(PlanBuilder builder, const Tensor& self, const Dims& sizes, int64_t dim,
                          const Tensors& out) {
  require_rank(self, 1, kUsualMaxRank);
  const size_t along = wrap_dim(dim, self);
  if (!add_up_to(sizes, self.shape()[along])) {
    refuse("splitSize is {}; none may be negative, and they must add up to self's size there, {}",
           to_string(sizes), self.shape()[along]);
  }
  if (out.size() != sizes.size()) {
    refuse("out holds {} tensors; it must hold one for each of splitSize's {} values", out.size(),
           sizes.size());
  }
  int64_t position = 0;
  for (size_t i = 0; i < out.size(); ++i) {
    const View part = sliced(self, along, position, sizes[i]);
    require_same_dtype(out[i], self);
    require_shape(out[i], part.shape(), "the shape of its part of self");
    builder.store(out[i], part);
    position += sizes[i];
  }
}

}  // namespace foothill::ops
