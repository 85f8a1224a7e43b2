// The negative log-likelihood of class indices.
#include "aclnnop/aclnn_nll_loss.h"
#include "math/formula_list.h"
#include "ops/loss/reduction.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

size_t class_dim(const View& scores) { return scores.rank() == 1 ? 0 : 1; }

// All have self's shape without its classes.
struct Labels {
  View ignored;
  View classes;  // 0 where ignored.
  View weights;  // Of those classes.
};

// The gathering of the weights is what reports a bad target.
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
  plan.add(Map{Formula::kEq, DType::kI64}, labels.ignored, indices,
           View::of_constant(Scalar::of(ignore_index), shape));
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

void forward(Plan& plan, const Tensor& self, const Tensor& target, const Tensor& weight,
             int64_t reduction_code, int64_t ignore_index, const Tensor& out,
             const Tensor& total_weight_out) {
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
  plan.add(Map{Formula::kMaskedFill, dtype, {zero}}, terms, labels.weights, labels.ignored);
  const View total_weight = add_total(plan, terms);
  if (reduction == LossReduction::kMean) {
    plan.add(Map{Formula::kDiv, DType::kF64}, single_element(out), total, total_weight);
  } else {
    plan.add(Copy{}, single_element(out), total);
  }
  plan.add(Copy{}, single_element(total_weight_out), total_weight);
}

void backward(Plan& plan, const Tensor& grad_output, const Tensor& self, const Tensor& target,
              const Tensor& weight, int64_t reduction_code, int64_t ignore_index,
              const Tensor& total_weight, const Tensor& out) {
  const DType dtype = loss_dtype({&grad_output, &self, &weight, &total_weight, &out});
  const LossReduction reduction = loss_reduction(reduction_code);
  const Labels labels = add_labels(plan, self, target, weight, ignore_index);
  require_same_shape(out, self);
  const Dims& shape = labels.classes.shape();
  View gradient = reduction == LossReduction::kNone
                      ? reshaped_output(grad_output, shape, "target's shape")
                      : single_element(grad_output);
  if (reduction == LossReduction::kMean) {
    const View share = plan.temporary(dtype, {});
    plan.add(Map{Formula::kDiv, dtype}, share, gradient, single_element(total_weight));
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

constexpr auto forward_of_rank(size_t lowest, size_t highest) {
  return [=](Plan& plan, const Tensor& self, const auto&... rest) {
    require_rank(self, lowest, highest);
    forward(plan, self, rest...);
  };
}

constexpr auto backward_of_rank(size_t lowest, size_t highest) {
  return [=](Plan& plan, const Tensor& grad_output, const Tensor& self, const auto&... rest) {
    require_rank(self, lowest, highest);
    backward(plan, grad_output, self, rest...);
  };
}

}  // namespace

aclnnStatus aclnnNLLLossGetWorkspaceSize(const aclTensor* self, const aclTensor* target,
                                         const aclTensor* weight, int64_t reduction,
                                         int64_t ignoreIndex, aclTensor* out,
                                         aclTensor* totalWeightOut, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnNLLLoss", forward_of_rank(1, 2), {workspaceSize, executor}, In{"self", self},
                 In{"target", target}, In{"weight", weight}, reduction, ignoreIndex,
                 Out{"out", out}, Out{"totalWeightOut", totalWeightOut});
}
FOOTHILL_PHASE_TWO(aclnnNLLLoss)

aclnnStatus aclnnNLLLossBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                                 const aclTensor* target, const aclTensor* weight,
                                                 int64_t reduction, int64_t ignoreIndex,
                                                 const aclTensor* totalWeight, aclTensor* out,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnNLLLossBackward", backward_of_rank(1, 2), {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, In{"target", target},
                 In{"weight", weight}, reduction, ignoreIndex, In{"totalWeight", totalWeight},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNLLLossBackward)

aclnnStatus aclnnNLLLoss2dGetWorkspaceSize(const aclTensor* self, const aclTensor* target,
                                           const aclTensor* weight, int64_t reduction,
                                           int64_t ignoreIndex, aclTensor* out,
                                           aclTensor* totalWeightOut, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnNLLLoss2d", forward_of_rank(4, 4), {workspaceSize, executor},
                 In{"self", self}, In{"target", target}, In{"weight", weight}, reduction,
                 ignoreIndex, Out{"out", out}, Out{"totalWeightOut", totalWeightOut});
}
FOOTHILL_PHASE_TWO(aclnnNLLLoss2d)

aclnnStatus aclnnNLLLoss2dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* self, const aclTensor* target,
    const aclTensor* weight, int64_t reduction, int64_t ignoreIndex, const aclTensor* totalWeight,
    aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnNLLLoss2dBackward", backward_of_rank(4, 4), {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, In{"target", target},
                 In{"weight", weight}, reduction, ignoreIndex, In{"totalWeight", totalWeight},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNLLLoss2dBackward)
