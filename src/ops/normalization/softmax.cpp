// Softmax and log-softmax, their gradients, and the cross entropy of logits.
#include "ops/common/along.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {

using enum Formula;

void plan_softmax(Plan& plan, Normalize::Kind kind, const Tensor& self, int64_t dim,
                  const Tensor& out) {
  require_companion_dtype(out, self);
  require_same_shape(out, self);
  move_dim_last(plan.add(Normalize{kind}, out, self), wrap_dim_of_any_rank(dim, self));
}

void plan_softmax_cross_entropy_with_logits(Plan& plan, const Tensor& features,
                                            const Tensor& labels, const Tensor& loss,
                                            const Tensor& backprop) {
  require_rank(features, 2);
  require_like(labels, features);
  require_like(backprop, features);
  require_same_dtype(loss, features);
  const Dims rows{features.shape()[0]};
  require_shape(loss, rows, "one element for each row of features");
  const DType dtype = computed(features.dtype);
  const View terms = plan.temporary(dtype, features.shape());
  const View sums = plan.temporary(dtype, rows);
  plan.add(Normalize{Normalize::Kind::kLogSoftmax}, terms, features);
  plan.add(Map{kMul, dtype}, terms, terms, labels);
  plan.add(Reduce{Reduce::Kind::kSum, dtype, 1}, sums, terms);
  plan.add(Normalize{Normalize::Kind::kSoftmax}, terms, features);
  plan.add(Map{kSub, dtype}, backprop, terms, labels);
  plan.add(Map{kNeg, dtype}, loss, sums);
}

void plan_softmax_backward(Plan& plan, bool is_log, const Tensor& gradient, const Tensor& output,
                           int64_t dim, const Tensor& out) {
  require_floats_like(output, gradient);
  require_floats_like(out, gradient);
  const size_t along = wrap_dim_of_any_rank(dim, gradient);
  if (out.count() == 0) return;
  // A leading dimension is added, so that there is always one to tile.
  const auto rows = [&](const View& view) {
    return unsqueezed(
        view.rank() == 0 ? unsqueezed(view, 0) : with_dim_moved(view, along, view.rank() - 1), 0);
  };
  const Dims shape = rows(out).shape();
  const size_t cut = longest_dim(shape, shape.size() - 1);
  PlanBuilder builder(plan, computed(gradient.dtype));
  builder.for_each_tile(shape[cut], tile_length(shape, cut), [&](Range range) {
    const View dy = part_of(rows(gradient), cut, range);
    const View y = part_of(rows(output), cut, range);
    const View dx = part_of(rows(out), cut, range);
    if (is_log) {
      builder.store(dx, kLogSoftmaxGradient, {dy, y, builder.sum(dy)});
    } else {
      builder.store(dx, kScaledDeviation, {dy, builder.sum(builder.map(kMul, {dy, y})), y}, {1});
    }
  });
}

}  // namespace foothill::ops
