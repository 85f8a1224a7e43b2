// Losses whose targets are class indices.
#include "math/formula_list.h"
#include "ops/common/saved.h"
#include "ops/loss/planners.h"
#include "ops/loss/reduction.h"

namespace foothill::ops {
namespace {

size_t class_dim(const View& scores) { return scores.rank() == 1 ? 0 : 1; }

// All have self's shape without its classes.
struct Labels {
  View ignored;
  View classes;  // 0 where ignored.
  View weights;  // Of those classes.
};

// A target that is out of range faults in the step that gathers the weights.
Labels add_labels(Plan& plan, const Tensor& self, const Tensor& target, const Tensor& weight,
                  int64_t ignore_index) {
  require_dtype(target, kIndexTypes);
  Dims shape = self.shape();
  const int64_t class_count = shape[class_dim(self)];
  shape.extract(class_dim(self));
  if (class_count == 0 && element_count(shape) > 0) {
    refuse("self has shape {}; it must have at least one class", to_string(self.shape()));
  }
  const View indices = reshaped_output(target, shape, "self's shape without its classes");
  const View table = reshaped_output(weight, {class_count}, "an element for each class of self");
  Labels labels{plan.temporary(DType::kBool, shape), plan.temporary(DType::kI64, shape),
                plan.temporary(weight.dtype, shape)};
  plan.add(Map{Formula::kEq, DType::kI64}, labels.ignored, indices, constant(ignore_index, shape));
  plan.add(Map{Formula::kMaskedFill, DType::kI64, {Scalar::of(int64_t{0})}}, labels.classes,
           indices, labels.ignored);
  plan.add(Gather{}, labels.weights, table, labels.classes);
  return labels;
}

View add_scores_of(Plan& plan, const View& self, const View& classes) {
  const View classes_last = with_dim_moved(self, class_dim(self), self.rank() - 1);
  const View positions = plan.temporary(DType::kI64, classes.shape());
  plan.add(Iota{Scalar::of(int64_t{0}), Scalar::of(classes_last.shape().back())}, positions);
  plan.add(Map{Formula::kAdd, DType::kI64}, positions, positions, classes);
  View scores = plan.temporary(self.dtype, classes.shape());
  plan.add(Gather{}, scores, classes_last, positions);
  return scores;
}

View add_total(Plan& plan, const View& terms) {
  View total = plan.temporary(DType::kF64, {});
  plan.add(Reduce{Reduce::Kind::kSum, terms.dtype, terms.rank()}, total, terms);
  return total;
}

// `scratch` has the labels' shape.
View add_total_weight(Plan& plan, const Labels& labels, const View& scratch) {
  plan.add(Map{Formula::kMaskedFill, scratch.dtype, {Scalar::of(0).to(scratch.dtype)}}, scratch,
           labels.weights, labels.ignored);
  return add_total(plan, scratch);
}

// Returns how often each class is among a row's targets, which end at the first negative one.
View add_target_counts(Plan& plan, DType dtype, const View& target) {
  const Dims& shape = target.shape();
  const View zero = constant(int64_t{0}, shape);
  const View is_listed = plan.temporary(dtype, shape);
  plan.add(Map{Formula::kGe, DType::kI64}, is_listed, target, zero);
  plan.add(Scan{math::Combine::kMultiply, dtype}, is_listed, is_listed);
  const View classes = plan.temporary(DType::kI64, shape);
  plan.add(Map{Formula::kWhere, DType::kI64}, classes, is_listed, target, zero);
  View counts = plan.temporary(dtype, shape);
  plan.add(Scatter{shape.size() - 1, math::Combine::kAdd}, counts,
           View::of_constant(Scalar::of(0).to(dtype), shape), classes, is_listed);
  return counts;
}

View as_matrix(View view) {
  while (view.rank() < 2) view = unsqueezed(view, 0);
  return view;
}

// Returns each class's hinges against all that are not targets, summed. A few rows at a time keep
// the pairs in cache.
View add_hinges(Plan& plan, const View& scores, const View& counts) {
  constexpr int64_t kPairsAtOnce = 1 << 20;
  const int64_t rows = scores.shape()[0];
  const int64_t classes = scores.shape()[1];
  const int64_t rows_at_once = std::min(rows, 1 + kPairsAtOnce / (classes * classes));
  const View pairs = plan.temporary(counts.dtype, {rows_at_once, classes, classes});
  View sums = plan.temporary(counts.dtype, scores.shape());
  for (int64_t row = 0; row < rows; row += rows_at_once) {
    const int64_t count = std::min(rows_at_once, rows - row);
    const auto part = [&](const View& view) { return sliced(view, 0, row, count); };
    const View hinges = sliced(pairs, 0, 0, count);
    plan.add(Map{Formula::kRankingHinge, counts.dtype}, hinges,
             unsqueezed(part(scores), 2, classes), unsqueezed(part(scores), 1, classes),
             unsqueezed(part(counts), 1, classes));
    plan.add(Reduce{Reduce::Kind::kSum, counts.dtype, 1}, part(sums), hinges);
  }
  return sums;
}

}  // namespace

void plan_nll_loss(Plan& plan, bool is_2d, const Tensor& self, const Tensor& target,
                   const Tensor& weight, int64_t reduction_code, int64_t ignore_index,
                   const Tensor& out, const Tensor& total_weight_out) {
  is_2d ? require_rank(self, 4) : require_rank(self, 1, 2);
  const DType dtype = loss_dtype({&self, &weight, &out, &total_weight_out});
  const LossReduction reduction = loss_reduction(reduction_code);
  const Labels labels = add_labels(plan, self, target, weight, ignore_index);
  const View scores = add_scores_of(plan, self, labels.classes);
  const Map term{Formula::kNllTerm, dtype};
  const Scalar zero = Scalar::of(0).to(dtype);
  if (reduction == LossReduction::kNone && self.rank() > 1) {
    plan.add(term, reshaped_output(out, scores.shape(), "target's shape"), scores, labels.weights,
             labels.ignored);
    plan.add(Copy{}, single_element(total_weight_out), View::of_constant(zero));
    return;
  }
  const View terms = plan.temporary(dtype, scores.shape());
  plan.add(term, terms, scores, labels.weights, labels.ignored);
  const View total = add_total(plan, terms);
  const View total_weight = add_total_weight(plan, labels, terms);
  if (reduction == LossReduction::kMean) {
    plan.add(Map{Formula::kDiv, DType::kF64}, single_element(out), total, total_weight);
  } else {
    plan.add(Copy{}, single_element(out), total);
  }
  plan.add(Copy{}, single_element(total_weight_out), total_weight);
}

void plan_nll_loss_backward(Plan& plan, bool is_2d, const Tensor& grad_output, const Tensor& self,
                            const Tensor& target, const Tensor& weight, int64_t reduction_code,
                            int64_t ignore_index, const Tensor& total_weight, const Tensor& out) {
  is_2d ? require_rank(self, 4) : require_rank(self, 1, 2);
  const DType dtype = loss_dtype({&grad_output, &self, &weight, &total_weight, &out});
  const LossReduction reduction = loss_reduction(reduction_code);
  const Labels labels = add_labels(plan, self, target, weight, ignore_index);
  require_same_shape(out, self);
  const Dims& shape = labels.classes.shape();
  View gradient = reduction == LossReduction::kNone
                      ? reshaped_output(grad_output, shape, "target's shape")
                      : single_element(grad_output);
  if (reduction == LossReduction::kMean) {
    View divisor = single_element(total_weight);
    if (kFloat16Types.contains(divisor.dtype)) {
      divisor =
          unrounded(plan, divisor, add_total_weight(plan, labels, plan.temporary(dtype, shape)));
    }
    const View share = plan.temporary(dtype, {});
    plan.add(Map{Formula::kDiv, dtype}, share, gradient, divisor);
    gradient = share;
  }
  const View updates = plan.temporary(out.dtype, shape);
  plan.add(Map{Formula::kNllTerm, dtype}, updates, broadcast(gradient, shape), labels.weights,
           labels.ignored);
  const size_t dim = class_dim(self);
  plan.add(Scatter{dim, math::Combine::kReplace}, out,
           View::of_constant(Scalar::of(0).to(out.dtype), out.shape()),
           unsqueezed(labels.classes, dim), unsqueezed(updates, dim));
}

void plan_multilabel_margin_loss(Plan& plan, const Tensor& self, const Tensor& target,
                                 int64_t reduction_code, const Tensor& out,
                                 const Tensor& is_target_out) {
  constexpr int64_t kMaxPairs = int64_t{1} << 36;
  const DType dtype = loss_dtype({&self, &out, &is_target_out});
  const LossReduction reduction = loss_reduction(reduction_code);
  require_rank(self, 0, 2);
  const View scores = as_matrix(self);
  const int64_t rows = scores.shape()[0];
  const int64_t classes = scores.shape()[1];
  if (classes == 0 || std::max(self.count(), classes) > kMaxPairs / classes) {
    refuse("self has shape {}; it must have at least one class, and at most {} pairs of scores",
           to_string(self.shape()), kMaxPairs);
  }
  require_same_shape(target, self);
  // For an empty batch, torch-npu leaves the classes out.
  if (rows > 0 || is_target_out.count() > 0) require_same_shape(is_target_out, self);

  const View counts = as_matrix(
      add_target_counts(plan, dtype, self.rank() == 0 ? unsqueezed(target, 0) : View(target)));
  const View sums = add_hinges(plan, scores, counts);
  const View zero = View::of_constant(Scalar::of(0).to(dtype), counts.shape());
  plan.add(Map{Formula::kWhere, dtype}, sums, counts, sums, zero);
  plan.add(Map{Formula::kMul, dtype}, sums, sums, counts);
  const View losses = reduction == LossReduction::kNone
                          ? reshaped_output(out, {rows}, "an element for each row of self")
                          : plan.temporary(dtype, {rows});
  plan.add(Reduce{Reduce::Kind::kMean, dtype, 1}, losses, sums);
  if (reduction != LossReduction::kNone) add_reduction(plan, reduction, out, losses);
  if (rows > 0) plan.add(Map{Formula::kNe, dtype}, as_matrix(is_target_out), counts, zero);
}

}  // namespace foothill::ops
