// Softmax and log-softmax, their gradients, and the cross entropy of logits.
#include "math/formula_list.h"
#include "ops/common/along.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {

using enum Formula;

void plan_softmax(PlanBuilder builder, Normalize::Kind kind, const Tensor& self, int64_t dim,
                  const Tensor& out) {
  require_companion_dtype(out, self);
  require_same_shape(out, self);
  move_dim_last(builder.add(Normalize{kind}, out, self), wrap_dim_of_any_rank(dim, self));
}

void plan_softmax_cross_entropy_with_logits(PlanBuilder builder, const Tensor& features,
                                            const Tensor& labels, const Tensor& loss,
                                            const Tensor& backprop) {
  require_rank(features, 2);
  require_like(labels, features);
  require_like(backprop, features);
  require_same_dtype(loss, features);
  const Dims rows{features.shape()[0]};
  require_shape(loss, rows, "one element for each row of features");
  const DType dtype = computed(features.dtype);
  const View terms = builder.empty(dtype, features.shape());
  const View sums = builder.empty(dtype, rows);
  builder.add(Normalize{Normalize::Kind::kLogSoftmax}, terms, features);
  builder.add(Map{kMul, dtype}, terms, terms, labels);
  builder.add(Reduce{Reduce::Kind::kSum, dtype, 1}, sums, terms);
  builder.add(Normalize{Normalize::Kind::kSoftmax}, terms, features);
  builder.add(Map{kSub, dtype}, backprop, terms, labels);
  builder.add(Map{kNeg, dtype}, loss, sums);
}

void plan_softmax_backward(PlanBuilder builder, bool is_log, const Tensor& gradient,
                           const Tensor& output, int64_t dim, const Tensor& out) {
  require_floats_like(output, gradient);
  require_floats_like(out, gradient);
  const size_t along = wrap_dim_of_any_rank(dim, gradient);
  if (out.count() == 0) return;
  // A leading dimension is added, so that there is always one to loop over.
  const auto rows = [&](const View& view) {
    return unsqueezed(
        view.rank() == 0 ? unsqueezed(view, 0) : with_dim_moved(view, along, view.rank() - 1), 0);
  };
  const Dims shape = rows(out).shape();
  const size_t cut = longest_dim(shape, shape.size() - 1);
  builder.in(computed(gradient.dtype))
      .for_each_range({{rows(out), cut}}, {{rows(gradient), cut}, {rows(output), cut}},
                      [is_log](PlanBuilder range, auto outs, auto in) {
                        const View& dy = in[0];
                        const View& y = in[1];
                        if (is_log) {
                          range.store(outs[0], kLogSoftmaxGradient, {dy, y, range.sum(dy)});
                        } else {
                          const View mean = range.sum(range.map(kMul, {dy, y}));
                          range.store(outs[0], kScaledDeviation, {dy, mean, y}, {1});
                        }
                      });
}

}  // namespace foothill::ops
