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
View add_correction(PlanBuilder builder, double beta, const View& steps) {
  View value = builder.empty(DType::kF64, {});
  builder.add(Map{Formula::kAdd, DType::kF64}, value, steps, constant(1.0));
  builder.add(Map{Formula::kPow, DType::kF64}, value, constant(beta), value);
  builder.add(Map{Formula::kSub, DType::kF64}, value, constant(1.0), value);
  return value;
}

}  // namespace

void plan_adamw(PlanBuilder builder, const Tensor& variable, const Tensor& m, const Tensor& v,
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

  const View step_size = add_correction(builder, beta1, single_element(step));
  builder.add(Map{Formula::kDiv, DType::kF64}, step_size, constant(double{lr}), step_size);
  const View root = add_correction(builder, beta2, single_element(step));
  builder.add(Map{Formula::kSqrt, DType::kF64}, root, root);

  builder.in(dtype).fuse([&](Fusion& fusion) {
    using enum Formula;
    const auto gradient = fusion.load(grad);
    const auto first = fusion.map(kFirstMoment, {fusion.load(m), gradient},
                                  {beta1, maximize ? beta1 - 1 : 1 - beta1});
    auto second = fusion.map(kSecondMoment, {fusion.load(v), gradient}, {beta2, 1 - beta2});
    fusion.store(m, first);
    fusion.store(v, second);
    if (amsgrad && max_v) {
      const auto largest = fusion.load(*max_v);
      second = fusion.map(kWhere, {fusion.map(kLt, {second, largest}), largest, second});
      fusion.store(*max_v, second);
    }
    const auto direction = fusion.map(kAdamDirection, {first, second, fusion.load(root)}, {eps});
    fusion.store(variable, fusion.map(kDecayAndStep,
                                      {fusion.load(variable), direction, fusion.load(step_size)},
                                      {1 - double{lr} * weight_decay}));
  });
}

}  // namespace foothill::ops
