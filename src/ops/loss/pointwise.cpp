// Losses that have a term for each element, and their gradients.
#include <cmath>

#include "math/formula_list.h"
#include "ops/loss/planners.h"
#include "ops/loss/reduction.h"

namespace foothill::ops {
namespace {

// A formula of self and target, which broadcast together. The weights broadcast to that shape.
struct Loss {
  Formula formula;
  const Tensor& self;
  const Tensor& target;
  int64_t reduction;
  double parameter = 0;
  MaybeTensor weight = std::nullopt;
  MaybeTensor positive_weight = std::nullopt;  // The formula's third input, if it has one.

  // `first` and `last` are the operator's other tensors.
  Map map(const Tensor& first, const Tensor& last) const {
    require_dtype(target, kBoolType | kCommonIntegers | kFloats);
    const DType dtype =
        loss_dtype({&first, &self, kFloats.contains(target.dtype) ? &target : &self,
                    weight ? &*weight : &self, positive_weight ? &*positive_weight : &self, &last});
    return {formula, dtype, {Scalar::of(parameter).to(dtype)}};
  }
};

Dims common_shape(const Dims& shape, const Tensor& other) {
  const std::optional<Dims> common = broadcast_shapes(shape, other.shape());
  if (!common) {
    refuse("{} has shape {}; it must broadcast with self's, {}", other.name,
           to_string(other.shape()), to_string(shape));
  }
  // Each of two broadcast views is within the limit, but their product need not be.
  if (exceeds_span(*common)) {
    refuse("{} has shape {}, which with self's, {}, broadcasts to more than {} elements",
           other.name, to_string(other.shape()), to_string(shape), kMaxSpanBytes);
  }
  return *common;
}

View spread_weight(const Tensor& weight, const Dims& shape) {
  return broadcast_input(weight, shape, "the shape of the terms");
}

void add_formula(PlanBuilder builder, const Loss& loss, const Map& map, const View& out) {
  const Dims& shape = out.shape();
  Step& step = builder.add(map, out, broadcast(loss.self, shape), broadcast(loss.target, shape));
  if (loss.positive_weight) step.inputs.push_back(spread_weight(*loss.positive_weight, shape));
}

void add_loss(PlanBuilder builder, const Loss& loss, const Tensor& out) {
  const Map map = loss.map(loss.self, out);
  const LossReduction reduction = loss_reduction(loss.reduction);
  const Dims shape = common_shape(loss.self.shape(), loss.target);
  const View terms = reduction == LossReduction::kNone
                         ? reshaped_output(out, shape, "the shape of the terms")
                         : builder.empty(map.dtype, shape);
  if (loss.weight) {
    const View unweighted =
        reduction == LossReduction::kNone ? builder.empty(map.dtype, shape) : terms;
    add_formula(builder, loss, map, unweighted);
    builder.add(Map{Formula::kMul, map.dtype}, terms, unweighted,
                spread_weight(*loss.weight, shape));
  } else {
    add_formula(builder, loss, map, terms);
  }
  if (reduction != LossReduction::kNone) add_reduction(builder, reduction, out, terms);
}

// Returns the gradient of each unweighted term.
View add_term_gradients(PlanBuilder builder, const Loss& loss, DType dtype,
                        const Tensor& grad_output) {
  const Dims terms = common_shape(loss.self.shape(), loss.target);
  const Dims shape = common_shape(terms, grad_output);
  View gradient = grad_output;
  if (loss_reduction(loss.reduction) == LossReduction::kMean) {
    gradient = builder.empty(dtype, grad_output.shape());
    builder.add(Map{Formula::kDiv, dtype}, gradient, grad_output,
                View::of_constant(Scalar::of(element_count(terms)).to(dtype), gradient.shape()));
  }
  if (!loss.weight) return broadcast(gradient, shape);
  View weighted = builder.empty(dtype, shape);
  builder.add(Map{Formula::kMul, dtype}, weighted, broadcast(gradient, shape),
              spread_weight(*loss.weight, shape));
  return weighted;
}

// Sums over the dimensions along which `out` broadcasts to the terms.
void add_sum_to_shape(PlanBuilder builder, View out, const View& terms) {
  while (out.rank() < terms.rank()) out = unsqueezed(out, 0);
  Dims order;
  for (size_t d = 0; d < out.rank(); ++d) {
    if (out.shape()[d] != 1) order.push_back(static_cast<int64_t>(d));
  }
  const size_t summed = out.rank() - order.size();
  for (size_t d = 0; d < out.rank(); ++d) {
    if (out.shape()[d] == 1) order.push_back(static_cast<int64_t>(d));
  }
  builder.add(Reduce{Reduce::Kind::kSum, terms.dtype, summed}, squeezed(out),
              permuted(terms, order));
}

// `out` has the shape of `variable`, or without one that of the terms.
void add_gradient(PlanBuilder builder, const Tensor& grad_output, const Loss& loss,
                  const Tensor& out, const Tensor* variable = nullptr) {
  const Map map = loss.map(grad_output, out);
  const View gradient = add_term_gradients(builder, loss, map.dtype, grad_output);
  const Dims& shape = gradient.shape();
  if (variable != nullptr) require_same_shape(out, *variable);
  const bool sums = variable != nullptr && variable->shape() != shape;
  const View terms = sums ? builder.empty(map.dtype, shape)
                          : reshaped_output(out, shape, "the shape of the terms");
  if (loss.positive_weight) {
    const View slopes = builder.empty(map.dtype, shape);
    add_formula(builder, loss, map, slopes);
    builder.add(Map{Formula::kMul, map.dtype}, terms, gradient, slopes);
  } else {
    builder.add(map, terms, gradient, broadcast(loss.self, shape), broadcast(loss.target, shape));
  }
  if (sums) add_sum_to_shape(builder, out, terms);
}

// The terms and their sum wrap, as in PyTorch. PyTorch has no mean of integers; here it is
// truncated.
void add_integer_l1_loss(PlanBuilder builder, const Tensor& self, const Tensor& target,
                         LossReduction reduction, const Tensor& out) {
  require_castable(target.dtype, out);
  const Dims shape = common_shape(self.shape(), target);
  const View terms = builder.empty(DType::kI64, shape);
  builder.add(Map{Formula::kSub, DType::kI64}, terms, broadcast(self, shape),
              broadcast(target, shape));
  builder.add(Map{Formula::kAbs, DType::kI64}, terms, terms);
  if (reduction == LossReduction::kNone) {
    builder.add(Copy{}, reshaped_output(out, shape, "the shape of the terms"), terms);
  } else if (reduction == LossReduction::kSum) {
    add_reduction(builder, reduction, out, terms);
  } else {
    const View mean = builder.empty(DType::kF64, {});
    builder.add(Reduce{Reduce::Kind::kMean, DType::kF64, terms.rank()}, mean, terms);
    builder.add(Copy{}, single_element(out), mean);
  }
}

double checked_beta(float beta) {
  if (std::isnan(beta) || beta < 0) refuse("beta is {}; it must be at least 0", beta);
  return beta;
}

Tensor or_one(const MaybeTensor& weight) { return weight.value_or(Tensor("1", Scalar::of(1.0F))); }

}  // namespace

void plan_pointwise_loss(PlanBuilder builder, Formula formula, const Tensor& self,
                         const Tensor& target, int64_t reduction, const Tensor& out) {
  add_loss(builder, {formula, self, target, reduction}, out);
}

void plan_pointwise_loss_backward(PlanBuilder builder, Formula formula, const Tensor& grad_output,
                                  const Tensor& self, const Tensor& target, int64_t reduction,
                                  const Tensor& out) {
  add_gradient(builder, grad_output, {formula, self, target, reduction}, out);
}

void plan_l1_loss(PlanBuilder builder, const Tensor& self, const Tensor& target, int64_t reduction,
                  const Tensor& out) {
  if (self.dtype != DType::kI64)
    return add_loss(builder, {Formula::kSmoothL1, self, target, reduction}, out);
  if (out.dtype == DType::kI64)
    return add_integer_l1_loss(builder, self, target, loss_reduction(reduction), out);
  if (!kFloats.contains(target.dtype)) {
    refuse("self is int64 and target has dtype {}; out must then be int64, but has dtype {}",
           name(target.dtype), name(out.dtype));
  }
  const Tensor floats = with_view(self, builder.empty(loss_dtype({&target, &out}), self.shape()));
  builder.add(Copy{}, floats, self);
  add_loss(builder, {Formula::kSmoothL1, floats, target, reduction}, out);
}

void plan_smooth_l1_loss(PlanBuilder builder, const Tensor& self, const Tensor& target,
                         int64_t reduction, float beta, const Tensor& out) {
  add_loss(builder, {Formula::kSmoothL1, self, target, reduction, checked_beta(beta)}, out);
}

void plan_smooth_l1_loss_backward(PlanBuilder builder, const Tensor& grad_output,
                                  const Tensor& self, const Tensor& target, int64_t reduction,
                                  float beta, const Tensor& out) {
  add_gradient(builder, grad_output,
               {Formula::kSmoothL1Gradient, self, target, reduction, checked_beta(beta)}, out);
}

void plan_binary_cross_entropy(PlanBuilder builder, const Tensor& self, const Tensor& target,
                               const MaybeTensor& weight, int64_t reduction, const Tensor& out) {
  add_loss(builder, {Formula::kBinaryEntropy, self, target, reduction, 0, weight}, out);
}

void plan_binary_cross_entropy_backward(PlanBuilder builder, const Tensor& grad_output,
                                        const Tensor& self, const Tensor& target,
                                        const MaybeTensor& weight, int64_t reduction,
                                        const Tensor& out) {
  add_gradient(builder, grad_output,
               {Formula::kBinaryEntropyGradient, self, target, reduction, 0, weight}, out);
}

void plan_binary_cross_entropy_with_logits(PlanBuilder builder, const Tensor& self,
                                           const Tensor& target, const MaybeTensor& weight,
                                           const MaybeTensor& positive_weight, int64_t reduction,
                                           const Tensor& out) {
  add_loss(builder,
           {Formula::kLogitEntropy, self, target, reduction, 0, weight, or_one(positive_weight)},
           out);
}

void plan_binary_cross_entropy_with_logits_backward(PlanBuilder builder, const Tensor& grad_output,
                                                    const Tensor& self, const Tensor& target,
                                                    const MaybeTensor& weight,
                                                    const MaybeTensor& positive_weight,
                                                    int64_t reduction, const Tensor& out) {
  add_gradient(
      builder, grad_output,
      {Formula::kLogitEntropySlope, self, target, reduction, 0, weight, or_one(positive_weight)},
      out);
}

void plan_kl_div(PlanBuilder builder, const Tensor& self, const Tensor& target, int64_t reduction,
                 bool log_target, const Tensor& out) {
  add_loss(builder, {Formula::kDivergence, self, target, reduction, log_target ? 1.0 : 0.0}, out);
}

void plan_kl_div_backward(PlanBuilder builder, Formula formula, const Tensor& grad_output,
                          const Tensor& self, const Tensor& target, int64_t reduction,
                          bool log_target, const Tensor& out) {
  add_gradient(builder, grad_output, {formula, self, target, reduction, log_target ? 1.0 : 0.0},
               out, formula == Formula::kDivergenceGradient ? &self : &target);
}

}  // namespace foothill::ops
