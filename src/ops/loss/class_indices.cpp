// Losses whose targets are class indices.
#include "math/formula_list.h"
#include "ops/common/saved.h"
#include "ops/loss/labels.h"
#include "ops/loss/planners.h"
#include "ops/loss/reduction.h"

namespace foothill::ops {
namespace {

size_t class_dim(const View& scores) { return scores.rank() == 1 ? 0 : 1; }

View add_scores_of(PlanBuilder builder, const View& self, const View& classes) {
  const View classes_last = with_dim_moved(self, class_dim(self), self.rank() - 1);
  const View positions = builder.empty(DType::kI64, classes.shape());
  builder.add(Iota{Scalar::of(int64_t{0}), Scalar::of(classes_last.shape().back())}, positions);
  builder.add(Map{Formula::kAdd, DType::kI64}, positions, positions, classes);
  View scores = builder.empty(self.dtype, classes.shape());
  builder.add(Gather{}, scores, classes_last, positions);
  return scores;
}

View add_total(PlanBuilder builder, const View& terms) {
  View total = builder.empty(DType::kF64, {});
  builder.add(Reduce{Reduce::Kind::kSum, terms.dtype, terms.rank()}, total, terms);
  return total;
}

// `scratch` has the labels' shape.
View add_total_weight(PlanBuilder builder, const Labels& labels, const View& scratch) {
  builder.add(Map{Formula::kMaskedFill, scratch.dtype, {Scalar::of(0).to(scratch.dtype)}}, scratch,
              labels.weights, labels.ignored);
  return add_total(builder, scratch);
}

// Returns how often each class is among a row's targets, which end at the first negative one.
View add_target_counts(PlanBuilder builder, DType dtype, const View& target) {
  const Dims& shape = target.shape();
  const View zero = constant(int64_t{0}, shape);
  const View is_listed = builder.empty(dtype, shape);
  builder.add(Map{Formula::kGe, DType::kI64}, is_listed, target, zero);
  builder.add(Scan{Scan::Kind::kProduct, dtype}, is_listed, is_listed);
  const View classes = builder.empty(DType::kI64, shape);
  builder.add(Map{Formula::kWhere, DType::kI64}, classes, is_listed, target, zero);
  View counts = builder.empty(dtype, shape);
  builder.add(Scatter{shape.size() - 1, math::Combine::kAdd}, counts,
              View::of_constant(Scalar::of(0).to(dtype), shape), classes, is_listed);
  return counts;
}

View as_matrix(View view) {
  while (view.rank() < 2) view = unsqueezed(view, 0);
  return view;
}

// Returns each class's hinges against all that are not targets, summed.
View add_hinges(PlanBuilder builder, const View& scores, const View& counts) {
  const int64_t classes = scores.shape()[1];
  const size_t dim = longest_dim(scores.shape(), 2);
  View sums = builder.empty(counts.dtype, scores.shape());
  builder.in(counts.dtype)
      .for_each_range({{sums, dim}},
                      {{unsqueezed(scores, 2, classes), dim},
                       {unsqueezed(scores, 1, classes), dim},
                       {unsqueezed(counts, 1, classes), dim}},
                      [](PlanBuilder range, auto out, auto in) {
                        const View hinges = range.empty(in[0].shape());
                        range.store(hinges, Formula::kRankingHinge, {in[0], in[1], in[2]});
                        range.add(Reduce{Reduce::Kind::kSum, range.dtype(), 1}, out[0], hinges);
                      });
  return sums;
}

}  // namespace

Labels add_labels(PlanBuilder builder, const Tensor& self, const Tensor& target,
                  const Tensor& weight, int64_t ignore_index) {
  require_dtype(target, kIndexTypes);
  Dims shape = self.shape();
  const int64_t class_count = shape[class_dim(self)];
  shape.extract(class_dim(self));
  if (class_count == 0 && element_count(shape) > 0) {
    refuse("self has shape {}; it must have at least one class", to_string(self.shape()));
  }
  const View indices = reshaped_output(target, shape, "self's shape without its classes");
  const View table = reshaped_output(weight, {class_count}, "an element for each class of self");
  Labels labels{builder.empty(DType::kBool, shape), builder.empty(DType::kI64, shape),
                builder.empty(weight.dtype, shape)};
  builder.add(Map{Formula::kEq, DType::kI64}, labels.ignored, indices,
              constant(ignore_index, shape));
  builder.add(Map{Formula::kMaskedFill, DType::kI64, {Scalar::of(int64_t{0})}}, labels.classes,
              indices, labels.ignored);
  builder.add(Gather{}, labels.weights, table, labels.classes);
  return labels;
}

void plan_nll_loss(PlanBuilder builder, bool is_2d, const Tensor& self, const Tensor& target,
                   const Tensor& weight, int64_t reduction_code, int64_t ignore_index,
                   const Tensor& out, const Tensor& total_weight_out) {
  is_2d ? require_rank(self, 4) : require_rank(self, 1, 2);
  const DType dtype = loss_dtype({&self, &weight, &out, &total_weight_out});
  const LossReduction reduction = loss_reduction(reduction_code);
  const Labels labels = add_labels(builder, self, target, weight, ignore_index);
  const View scores = add_scores_of(builder, self, labels.classes);
  const Map term{Formula::kNllTerm, dtype};
  const Scalar zero = Scalar::of(0).to(dtype);
  if (reduction == LossReduction::kNone && self.rank() > 1) {
    builder.add(term, reshaped_output(out, scores.shape(), "target's shape"), scores,
                labels.weights, labels.ignored);
    builder.add(Copy{}, single_element(total_weight_out), View::of_constant(zero));
    return;
  }
  const View terms = builder.empty(dtype, scores.shape());
  builder.add(term, terms, scores, labels.weights, labels.ignored);
  const View total = add_total(builder, terms);
  const View total_weight = add_total_weight(builder, labels, terms);
  if (reduction == LossReduction::kMean) {
    builder.add(Map{Formula::kDiv, DType::kF64}, single_element(out), total, total_weight);
  } else {
    builder.add(Copy{}, single_element(out), total);
  }
  builder.add(Copy{}, single_element(total_weight_out), total_weight);
}

void plan_nll_loss_backward(PlanBuilder builder, bool is_2d, const Tensor& grad_output,
                            const Tensor& self, const Tensor& target, const Tensor& weight,
                            int64_t reduction_code, int64_t ignore_index,
                            const Tensor& total_weight, const Tensor& out) {
  is_2d ? require_rank(self, 4) : require_rank(self, 1, 2);
  const DType dtype = loss_dtype({&grad_output, &self, &weight, &total_weight, &out});
  const LossReduction reduction = loss_reduction(reduction_code);
  const Labels labels = add_labels(builder, self, target, weight, ignore_index);
  require_same_shape(out, self);
  const Dims& shape = labels.classes.shape();
  View gradient = reduction == LossReduction::kNone
                      ? reshaped_output(grad_output, shape, "target's shape")
                      : single_element(grad_output);
  if (reduction == LossReduction::kMean) {
    View divisor = single_element(total_weight);
    if (kFloat16Types.contains(divisor.dtype)) {
      divisor = unrounded(builder, divisor,
                          add_total_weight(builder, labels, builder.empty(dtype, shape)));
    }
    const View share = builder.empty(dtype, {});
    builder.add(Map{Formula::kDiv, dtype}, share, gradient, divisor);
    gradient = share;
  }
  const View updates = builder.empty(out.dtype, shape);
  builder.add(Map{Formula::kNllTerm, dtype}, updates, broadcast(gradient, shape), labels.weights,
              labels.ignored);
  const size_t dim = class_dim(self);
  builder.add(Scatter{dim, math::Combine::kReplace}, out,
              View::of_constant(Scalar::of(0).to(out.dtype), out.shape()),
              unsqueezed(labels.classes, dim), unsqueezed(updates, dim));
}

void plan_multilabel_margin_loss(PlanBuilder builder, const Tensor& self, const Tensor& target,
                                 int64_t reduction_code, const Tensor& out,
                                 const Tensor& is_target_out) {
  const DType dtype = loss_dtype({&self, &out, &is_target_out});
  const LossReduction reduction = loss_reduction(reduction_code);
  require_rank(self, 0, 2);
  const View scores = as_matrix(self);
  const int64_t rows = scores.shape()[0];
  const int64_t classes = scores.shape()[1];
  if (classes == 0) {
    refuse("self has shape {}; it must have at least one class", to_string(self.shape()));
  }
  checked_count({rows, classes, classes}, "self");
  require_same_shape(target, self);
  // For an empty batch, torch-npu leaves the classes out.
  if (rows > 0 || is_target_out.count() > 0) require_same_shape(is_target_out, self);

  const View counts = as_matrix(
      add_target_counts(builder, dtype, self.rank() == 0 ? unsqueezed(target, 0) : View(target)));
  const View sums = add_hinges(builder, scores, counts);
  const View zero = View::of_constant(Scalar::of(0).to(dtype), counts.shape());
  builder.add(Map{Formula::kWhere, dtype}, sums, counts, sums, zero);
  builder.add(Map{Formula::kMul, dtype}, sums, sums, counts);
  const View losses = reduction == LossReduction::kNone
                          ? reshaped_output(out, {rows}, "an element for each row of self")
                          : builder.empty(dtype, {rows});
  builder.add(Reduce{Reduce::Kind::kMean, dtype, 1}, losses, sums);
  if (reduction != LossReduction::kNone) add_reduction(builder, reduction, out, losses);
  if (rows > 0) builder.add(Map{Formula::kNe, dtype}, as_matrix(is_target_out), counts, zero);
}

}  // namespace foothill::ops
