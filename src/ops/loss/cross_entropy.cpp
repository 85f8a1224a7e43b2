// LogSoftmax and NllLoss in one pass, with label smoothing.
#include "math/formula_list.h"
#include "ops/common/modes.h"
#include "ops/common/row_ranges.h"
#include "ops/loss/labels.h"
#include "ops/loss/planners.h"
#include "ops/loss/reduction.h"

namespace foothill::ops {
namespace {

using enum Formula;

LossReduction reduction_named(std::string_view name) {
  if (name == "none") return LossReduction::kNone;
  if (name == "mean") return LossReduction::kMean;
  if (name != "sum") refuse(R"(reduction is "{}"; it must be "none", "mean" or "sum")", name);
  return LossReduction::kSum;
}

// A row's loss is -(sharp * its target's weighted log-probability + spread * the sum of all).
struct CrossEntropy {
  CrossEntropy(PlanBuilder builder, const Tensor& scores, const Tensor& target,
               const MaybeTensor& weight, int64_t ignore_index, double smoothing,
               double z_loss_scale) {
    require_rank(scores, 2);
    const int64_t classes = scores.shape()[1];
    if (classes == 0) {
      refuse("{} has shape {}; it must have at least one class", scores.name,
             to_string(scores.shape()));
    }
    require_shape(target, {scores.shape()[0]}, "one element for each row");
    if (weight) require_shape(*weight, {classes}, "one element for each class");
    if (!(smoothing >= 0 && smoothing <= 1)) {
      refuse("labelSmoothing is {}; it must be in [0, 1]", smoothing);
    }
    if (z_loss_scale != 0) {
      refuse_mode("lseSquareScaleForZloss", z_loss_scale, "0");
    }
    class_weights = weight ? View(*weight) : constant(1.0F, {classes});
    labels = add_labels(builder, scores, target, with_view(scores, class_weights), ignore_index);
    sharp = 1 - smoothing;
    spread = smoothing / static_cast<double>(classes);
  }

  // The sum, in f64, over the rows that are not ignored.
  View total(PlanBuilder builder, const View& terms) const {
    return builder.in(DType::kF64).sum(builder.map(kMaskedFill, {terms, labels.ignored}, {0}));
  }

  View class_weights;
  Labels labels;
  double sharp;
  double spread;
};

}  // namespace

void plan_cross_entropy(PlanBuilder builder, const Tensor& x, const Tensor& target,
                        const MaybeTensor& weight, std::string_view reduction_name,
                        int64_t ignore_index, double smoothing, double z_loss_scale,
                        const Tensor& loss, const Tensor& log_probs) {
  const LossReduction reduction = reduction_named(reduction_name);
  const CrossEntropy entropy(builder, x, target, weight, ignore_index, smoothing, z_loss_scale);
  require_like(log_probs, x);
  require_same_dtype(loss, x);
  const Labels& labels = entropy.labels;
  const View terms = builder.empty(target.shape());
  for_each_row_range(
      builder, 1, {log_probs, unsqueezed(terms, 1)},
      {x, unsqueezed(labels.classes, 1), unsqueezed(labels.weights, 1)}, {entropy.class_weights},
      [sharp = entropy.sharp, spread = entropy.spread](PlanBuilder range, auto out, auto in) {
        const View logs = range.add_temporary(Normalize{Normalize::Kind::kLogSoftmax}, DType::kF32,
                                              in[0].shape(), in[0]);
        range.store(out[0], logs);
        const View own =
            range.add_temporary(GatherSlices{1}, DType::kF32, in[1].shape(), logs, in[1]);
        // Without smoothing, the other classes may have a log-probability of -inf.
        const View all =
            spread == 0 ? range.constant(0) : range.sum(range.map(kMul, {logs, in[3]}));
        range.store(out[1], kWeightedSum, {range.map(kMul, {own, in[2]}), all}, {-sharp, -spread});
      });
  if (reduction == LossReduction::kNone) {
    return builder.store(reshaped_output(loss, target.shape(), "target's shape"), kMaskedFill,
                         {terms, labels.ignored}, {0});
  }
  const View divisor =
      reduction == LossReduction::kMean ? entropy.total(builder, labels.weights) : constant(1.0);
  builder.in(DType::kF64)
      .store(unsqueezed(single_element(loss), 0), kDiv, {entropy.total(builder, terms), divisor});
}

void plan_cross_entropy_backward(PlanBuilder builder, const Tensor& grad_loss,
                                 const Tensor& log_probs, const Tensor& target,
                                 const MaybeTensor& weight, std::string_view reduction_name,
                                 int64_t ignore_index, double smoothing, double z_loss_scale,
                                 const Tensor& grad_x) {
  const LossReduction reduction = reduction_named(reduction_name);
  const CrossEntropy entropy(builder, log_probs, target, weight, ignore_index, smoothing,
                             z_loss_scale);
  require_like(grad_x, log_probs);
  require_same_dtype(grad_loss, log_probs);
  const Labels& labels = entropy.labels;
  View gradient = reduction == LossReduction::kNone
                      ? reshaped_output(grad_loss, target.shape(), "target's shape")
                      : single_element(grad_loss);
  if (reduction == LossReduction::kMean) {
    gradient = builder.map(kDiv, {gradient, entropy.total(builder, labels.weights)});
  }
  gradient = builder.map(kMaskedFill, {gradient, labels.ignored}, {0});
  for_each_row_range(
      builder, 1, {grad_x},
      {log_probs, unsqueezed(labels.classes, 1), unsqueezed(labels.weights, 1),
       unsqueezed(gradient, 1)},
      {entropy.class_weights, builder.sum(entropy.class_weights)},
      [sharp = entropy.sharp, spread = entropy.spread](PlanBuilder range, auto out, auto in) {
        // The log-probabilities' gradient: `to_all` times each weight, and `to_target` on top.
        const View to_target = range.map(kMulScaled, {in[3], in[2]}, {-sharp});
        const View to_all = range.map(kMul, {in[3], range.constant(-spread)});
        const View sum = range.map(kAffine, {to_all, in[5], to_target});
        const View result = range.empty(in[0].shape());
        range.fuse([&](Fusion& fusion) {
          const auto each = fusion.map(kMul, {fusion.load(to_all), fusion.load(in[4])});
          fusion.store(result, fusion.map(kLogSoftmaxGradient,
                                          {each, fusion.load(in[0]), fusion.load(sum)}));
        });
        range.add(Scatter{1, math::Combine::kAdd}, result, result, in[1], to_target);
        range.store(out[0], result);
      });
}

}  // namespace foothill::ops
