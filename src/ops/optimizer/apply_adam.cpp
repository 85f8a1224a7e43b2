// The forms of Adam and AdamW whose hyperparameters are tensors.
#include "math/formula_list.h"
#include "ops/loss/reduction.h"
#include "ops/optimizer/planners.h"

namespace foothill::ops {
namespace {

using enum Formula;

View one_minus(PlanBuilder wide, const View& number) {
  return wide.map(kSub, {wide.constant(1), number});
}

// An exponential moving average.
struct Decay {
  Decay(PlanBuilder wide, const Tensor& beta)
      : kept(single_element(beta)), taken(one_minus(wide, kept)) {}

  Fusion::Value operator()(Fusion& fusion, Fusion::Value average, Fusion::Value value) const {
    return fusion.map(kAffine,
                      {average, fusion.load(kept), fusion.map(kMul, {value, fusion.load(taken)})});
  }

  View kept;
  View taken;
};

// var = kept * var - step_size * m / (sqrt(v) / root + epsilon), with the new moments.
struct Update {
  View kept;
  View step_size;
  View root;
  bool nesterov = false;
  bool maximize = false;
  MaybeTensor max_v = {};

  void add(PlanBuilder builder, const AdamNumbers& numbers, const Tensor& variable, const Tensor& m,
           const Tensor& v, const Tensor& grad) const {
    for (const Tensor* each : {&m, &v, &grad}) require_like(*each, variable);
    const Decay first_decay(builder.in(DType::kF64), numbers.beta1);
    const Decay second_decay(builder.in(DType::kF64), numbers.beta2);
    builder.fuse([&](Fusion& fusion) {
      auto gradient = fusion.load(grad);
      if (maximize) gradient = fusion.map(kNeg, {gradient});
      auto first = first_decay(fusion, fusion.load(m), gradient);
      auto second = second_decay(fusion, fusion.load(v), fusion.map(kMul, {gradient, gradient}));
      fusion.store(m, first);
      fusion.store(v, second);
      if (nesterov) first = first_decay(fusion, first, gradient);
      if (max_v) second = fusion.map(kMaximum, {second, fusion.load(*max_v)});
      const auto deviation = fusion.map(kDiv, {fusion.map(kSqrt, {second}), fusion.load(root)});
      const auto direction = fusion.map(
          kDiv,
          {first, fusion.map(kAdd, {deviation, fusion.load(single_element(numbers.epsilon))})});
      const auto decayed = fusion.map(kMul, {fusion.load(variable), fusion.load(kept)});
      fusion.store(variable,
                   fusion.map(kAddcmul, {decayed, direction, fusion.load(step_size)}, {-1}));
    });
  }
};

void require_one_dtype(const AdamNumbers& numbers) {
  for (const Tensor* each : {&numbers.beta1_power, &numbers.beta2_power, &numbers.beta1,
                             &numbers.beta2, &numbers.epsilon}) {
    require_same_dtype(*each, numbers.lr);
  }
}

}  // namespace

void plan_apply_adam(PlanBuilder builder, const AdamNumbers& numbers, const Tensor& variable,
                     const Tensor& m, const Tensor& v, const Tensor& grad, bool nesterov) {
  require_one_dtype(numbers);
  require_dtype(numbers.lr, {variable.dtype, DType::kF32});
  const PlanBuilder wide = builder.in(DType::kF64);
  const View root = wide.map(kSqrt, {one_minus(wide, single_element(numbers.beta2_power))});
  const View step_size = wide.map(kDiv, {wide.map(kMul, {single_element(numbers.lr), root}),
                                         one_minus(wide, single_element(numbers.beta1_power))});
  Update{builder.constant(1), step_size, builder.constant(1), nesterov}.add(builder, numbers,
                                                                            variable, m, v, grad);
}

void plan_apply_adamw(PlanBuilder builder, const AdamNumbers& numbers, const Tensor& variable,
                      const Tensor& m, const Tensor& v, const Tensor& weight_decay,
                      const Tensor& grad, const MaybeTensor& max_v, bool amsgrad, bool maximize) {
  require_one_dtype(numbers);
  require_dtype(numbers.lr, {variable.dtype, DType::kF32});
  require_same_dtype(weight_decay, numbers.lr);
  if (max_v) require_like(*max_v, variable);
  if (amsgrad && !max_v) refuse("amsgrad is set, so maxGradNormOptional must not be null");
  const PlanBuilder wide = builder.in(DType::kF64);
  const auto one_minus_product = [&](const Tensor& a, const Tensor& b) {
    return one_minus(wide, wide.map(kMul, {single_element(a), single_element(b)}));
  };
  // These powers are those of the step before.
  const View first_correction = one_minus_product(numbers.beta1_power, numbers.beta1);
  const Update update{one_minus_product(numbers.lr, weight_decay),
                      wide.map(kDiv, {single_element(numbers.lr), first_correction}),
                      wide.map(kSqrt, {one_minus_product(numbers.beta2_power, numbers.beta2)}),
                      /*nesterov=*/false,
                      maximize,
                      amsgrad ? max_v : std::nullopt};
  update.add(builder, numbers, variable, m, v, grad);
}

}  // namespace foothill::ops
