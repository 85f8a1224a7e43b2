// A reshape and a transposition in one copy.
#include <algorithm>
#include <numeric>

#include "ops/movement/planners.h"

namespace foothill::ops {
namespace {

View in_order(const View& view, const Dims& order) {
  Dims dims(view.rank(), 0);
  std::iota(dims.begin(), dims.end(), 0);
  if (!std::ranges::is_permutation(order, dims)) {
    refuse("perm is {}; it must name each of {} dimensions once", to_string(order), view.rank());
  }
  return permuted(view, order);
}

}  // namespace

void plan_confusion_transpose(PlanBuilder builder, const Tensor& x, const Dims& order,
                              const Dims& shape, bool transposes_first, const Tensor& out) {
  require_movable(x, out);
  const bool has_negative = std::ranges::any_of(shape, [](int64_t size) { return size < 0; });
  if (shape.size() > kUsualMaxRank || has_negative || checked_count(shape, "shape") != x.count()) {
    refuse("shape is {}; it must be at most {} sizes, whose product is the {} elements of x",
           to_string(shape), kUsualMaxRank, x.count());
  }
  const View source = in_order(transposes_first ? View(x) : builder.reshape(x, shape), order);
  require_shape(out, transposes_first ? shape : source.shape(), "the result's shape");
  builder.write_reshaped(out, source.shape(),
                         [&](const View& view) { builder.store(view, source); });
}

}  // namespace foothill::ops
