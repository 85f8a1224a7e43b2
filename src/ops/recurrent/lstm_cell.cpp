// One step of an LSTM, after its two matrix products, and the gradient of that.
#include "ops/common/assembly.h"
#include "ops/recurrent/lstm_step.h"
#include "ops/recurrent/planners.h"

namespace foothill::ops {
namespace {

// The cell's state says what dtype and shape every other tensor has.
class CellRules {
 public:
  explicit CellRules(const Tensor& cx) : cx_(cx) {
    require_dtype(cx, kFloats);
    require_rank(cx, 2);
    width_ = size_product(cx.shape()[1], kGateCount, cx.name);
  }

  void require_state(const Tensor& tensor) const { require_like(tensor, cx_); }

  void require_gates(const Tensor& tensor) const {
    require_same_dtype(tensor, cx_);
    require_shape(tensor, {cx_.shape()[0], width_}, "four gates for each element of cx");
  }

  void require_bias(const Tensor& tensor) const {
    require_same_dtype(tensor, cx_);
    require_shape(tensor, {width_}, "four gates for each column of cx");
  }

 private:
  const Tensor& cx_;
  int64_t width_;
};

}  // namespace

void plan_lstm_cell(Plan& plan, const Tensor& from_input, const Tensor& from_hidden,
                    const Tensor& cx, const MaybeTensor& input_bias, const MaybeTensor& hidden_bias,
                    const Tensor& hy, const Tensor& cy, const Tensor& saved_gates) {
  const CellRules rules(cx);
  for (const Tensor* each : {&from_input, &from_hidden, &saved_gates}) rules.require_gates(*each);
  for (const Tensor* each : {&hy, &cy}) rules.require_state(*each);

  PlanBuilder builder(plan, computed(cx.dtype));
  const View all = builder.map(Formula::kAdd, {from_input, from_hidden});
  for (const MaybeTensor& bias : {input_bias, hidden_bias}) {
    if (!bias) continue;
    rules.require_bias(*bias);
    builder.store(all, Formula::kAdd, {all, *bias});
  }
  const View state = builder.empty(cx.shape());
  const View tanh_c = builder.empty(cx.shape());
  add_lstm_step(builder, Gates::in(all), cx, state, tanh_c);
  builder.store(hy, Formula::kMul, {Gates::in(all).output, tanh_c});
  builder.store(cy, state);
  builder.store(saved_gates, all);
}

void plan_lstm_cell_backward(Plan& plan, const MaybeTensor& given_grad_hy,
                             const MaybeTensor& given_grad_cy, const Tensor& cx, const Tensor& cy,
                             const Tensor& saved_gates, bool has_bias, const Tensor& grad_gates,
                             const Tensor& grad_cx, const MaybeTensor& grad_bias) {
  if (has_bias && !grad_bias) refuse_null("gradBiasOutOptional");
  const CellRules rules(cx);
  for (const Tensor* each : {&cy, &grad_cx}) rules.require_state(*each);
  for (const Tensor* each : {&saved_gates, &grad_gates}) rules.require_gates(*each);
  if (grad_bias) rules.require_bias(*grad_bias);

  PlanBuilder builder(plan, computed(cx.dtype));
  const auto or_zero = [&](const MaybeTensor& gradient) {
    if (!gradient) return builder.constant(0);
    rules.require_state(*gradient);
    return View(*gradient);
  };
  const View all = builder.empty(saved_gates.shape());
  const View tanh_c = builder.map(Formula::kTanh, {cy});
  builder.store(grad_cx, add_lstm_step_gradient(builder, Gates::in(saved_gates), cx, tanh_c,
                                                or_zero(given_grad_hy), or_zero(given_grad_cy),
                                                Gates::in(all)));
  builder.store(grad_gates, all);
  if (has_bias && grad_bias) {
    plan.add(Reduce{Reduce::Kind::kSum, builder.dtype(), 1}, *grad_bias, transposed(all, 0, 1));
  }
}

}  // namespace foothill::ops
