// One step of the AdamW optimiser.
#include <cmath>

#include "math/formula_list.h"
#include "ops/loss/reduction.h"
#include "ops/optimizer/planners.h"

namespace foothill::ops {
namespace {

void require_below(const char* name, double value, double limit) {
  if (std::isnan(value) || value < 0 || value >= limit) {
    refuse("{} is {}; it must be in [0, {})", name, value, limit);
  }
}

// Returns 1 - beta^(steps + 1), in f64.
View add_correction(Plan& plan, double beta, const View& steps) {
  View value = plan.temporary(DType::kF64, {});
  plan.add(Map{Formula::kAdd, DType::kF64}, value, steps, constant(1.0));
  plan.add(Map{Formula::kPow, DType::kF64}, value, constant(beta), value);
  plan.add(Map{Formula::kSub, DType::kF64}, value, constant(1.0), value);
  return value;
}

}  // namespace

void plan_adamw(Plan& plan, const Tensor& variable, const Tensor& m, const Tensor& v,
                const MaybeTensor& max_v, const Tensor& grad, const Tensor& step, float lr,
                double beta1, double beta2, float weight_decay, float eps, bool amsgrad,
                bool maximize) {
  const DType dtype = loss_dtype({&variable, &m, &v, max_v ? &*max_v : &v, &grad});
  for (const Tensor* each : {&m, &v, max_v ? &*max_v : &v, &grad}) {
    require_same_shape(*each, variable);
  }
  if (amsgrad && !max_v) refuse("amsgrad is set, so maxVRefOptional must not be null");
  require_below("lr", lr, INFINITY);
  require_below("beta1", beta1, 1);
  require_below("beta2", beta2, 1);
  require_below("weightDecay", weight_decay, INFINITY);
  require_below("eps", eps, INFINITY);

  const View step_size = add_correction(plan, beta1, single_element(step));
  plan.add(Map{Formula::kDiv, DType::kF64}, step_size, constant(double{lr}), step_size);
  const View root = add_correction(plan, beta2, single_element(step));
  plan.add(Map{Formula::kSqrt, DType::kF64}, root, root);

  const auto map = [dtype](Formula formula, double first = 0, double second = 0) {
    return Map{formula, dtype, {Scalar::of(first).to(dtype), Scalar::of(second).to(dtype)}};
  };
  const Dims& shape = variable.shape();
  const View first = plan.temporary(dtype, shape);
  const View second = plan.temporary(dtype, shape);
  plan.add(map(Formula::kFirstMoment, beta1, maximize ? beta1 - 1 : 1 - beta1), first, m, grad);
  plan.add(map(Formula::kSecondMoment, beta2, 1 - beta2), second, v, grad);
  plan.add(Copy{}, m, first);
  plan.add(Copy{}, v, second);
  if (amsgrad && max_v) {
    const View is_lower = plan.temporary(DType::kBool, shape);
    plan.add(map(Formula::kLt), is_lower, second, *max_v);
    plan.add(map(Formula::kWhere), second, is_lower, *max_v, second);
    plan.add(Copy{}, *max_v, second);
  }
  plan.add(map(Formula::kAdamDirection, eps), first, first, second, broadcast(root, shape));
  plan.add(map(Formula::kDecayAndStep, 1 - double{lr} * weight_decay), variable, variable, first,
           broadcast(step_size, shape));
}

}  // namespace foothill::ops
