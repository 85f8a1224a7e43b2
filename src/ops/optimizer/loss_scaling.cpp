// The steps that scale a loss in mixed-precision training.
#include "math/lanes.h"
#include "ops/elementwise/rules.h"
#include "ops/optimizer/planners.h"

namespace foothill::ops {
namespace {

// The only element of a tensor.
View single(const Tensor& tensor, DTypeSet dtypes) {
  require_dtype(tensor, dtypes);
  if (tensor.count() != 1) {
    refuse("{} has shape {}; it must have one element", tensor.name, to_string(tensor.shape()));
  }
  return squeezed(tensor);
}

// Applies a formula to single numbers, in float64.
template <class... Views>
View evaluate(PlanBuilder builder, DType result, Formula formula, const Views&... inputs) {
  View value = builder.empty(result, {});
  builder.add(Map{formula, DType::kF64}, value, inputs...);
  return value;
}

}  // namespace

void plan_unscale(PlanBuilder builder, const Tensors& grads, const Tensor& found_inf,
                  const Tensor& inv_scale) {
  const View found = single(found_inf, {DType::kF32});
  const View factor = single(inv_scale, {DType::kF32});
  // The largest magnitude is finite exactly if all are.
  const auto add_largest = [&](const View& out, const View& values) {
    builder.add(Reduce{Reduce::Kind::kNorm, values.dtype, values.rank(), math::kInfinity<double>},
                out, values);
  };
  const View largest = builder.empty(DType::kF64, {static_cast<int64_t>(grads.size())});
  int64_t count = 0;
  for (const Tensor& grad : grads) {
    require_dtype(grad, kFloats);
    if (grad.count() == 0) continue;
    add_largest(squeezed(sliced(largest, 0, count++, 1)), grad);
    kMul(builder, grad, with_view(inv_scale, factor), grad);
  }
  if (count == 0) return;
  const View overall = builder.empty(DType::kF64, {});
  add_largest(overall, sliced(largest, 0, 0, count));
  const View is_finite = evaluate(builder, DType::kBool, Formula::kIsFinite, overall);
  builder.add(Map{Formula::kWhere, DType::kF32}, found, is_finite, found, constant(1.0F));
}

void plan_update_scale(PlanBuilder builder, const Tensor& current_scale,
                       const Tensor& growth_tracker, const Tensor& found_inf, double growth,
                       double backoff, int64_t interval, const Tensor& scale_out,
                       const Tensor& tracker_out) {
  using enum DType;
  const View scale = single(current_scale, {kF32});
  const View found = single(found_inf, {kF32});
  const View successes =
      evaluate(builder, kI64, Formula::kAdd, single(growth_tracker, {kI32}), constant(1.0));
  const View is_due =
      evaluate(builder, kBool, Formula::kEq, successes, constant(static_cast<double>(interval)));
  const View grown = evaluate(builder, kF32, Formula::kMul, scale, constant(growth));
  const View may_grow = evaluate(builder, kBool, Formula::kIsFinite, grown);
  const View grows = evaluate(builder, kBool, Formula::kLogicalAnd, is_due, may_grow);
  const View if_finite = evaluate(builder, kF32, Formula::kWhere, grows, grown, scale);
  const View shrunk = evaluate(builder, kF32, Formula::kMul, scale, constant(backoff));
  const View restarts = evaluate(builder, kBool, Formula::kLogicalOr, found, is_due);
  builder.add(Map{Formula::kWhere, kF32}, single(scale_out, {kF32}), found, shrunk, if_finite);
  builder.add(Map{Formula::kWhere, kI32}, single(tracker_out, {kI32}), restarts, constant(0),
              successes);
}

}  // namespace foothill::ops
