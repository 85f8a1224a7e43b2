// Copies consecutive parts of a tensor into tensors of their own.
#include <algorithm>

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

void plan_split_evenly(PlanBuilder builder, const Tensor& self, uint64_t length, int64_t dim,
                       const Tensors& out) {
  require_rank(self, 1, kUsualMaxRank);
  const auto total = static_cast<uint64_t>(self.shape()[wrap_dim(dim, self)]);
  if (length == 0 && total > 0) refuse("splitSections is 0; it must be at least 1");
  const uint64_t parts = total == 0 ? 1 : (total - 1) / length + 1;
  if (out.size() != parts) {
    refuse("out holds {} tensors; self's size of {} makes {} parts of splitSections, {}",
           out.size(), total, parts, length);
  }
  Dims sizes;
  for (uint64_t i = 0; i < parts; ++i) {
    sizes.push_back(static_cast<int64_t>(std::min(length, total - i * length)));
  }
  plan_split_with_size(builder, self, sizes, dim, out);
}

}  // namespace foothill::ops
