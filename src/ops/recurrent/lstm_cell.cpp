// One step of an LSTM, after its two matrix products, and the gradient of that.
#include "ops/common/pieces.h"
#include "ops/recurrent/cell.h"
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

void plan_lstm_cell(PlanBuilder builder, const Tensor& from_input, const Tensor& from_hidden,
                    const Tensor& cx, const MaybeTensor& input_bias, const MaybeTensor& hidden_bias,
                    const Tensor& hy, const Tensor& cy, const Tensor& saved_gates) {
  const CellRules rules(cx);
  for (const Tensor* each : {&from_input, &from_hidden, &saved_gates}) rules.require_gates(*each);
  for (const Tensor* each : {&hy, &cy}) rules.require_state(*each);

  builder.in(computed(cx.dtype)).fuse([&](Fusion& fusion) {
    Gates sums = plus_gates(fusion, load_gates(fusion, from_input), from_hidden);
    for (const MaybeTensor& bias : {input_bias, hidden_bias}) {
      if (!bias) continue;
      rules.require_bias(*bias);
      sums = plus_gates(fusion, sums, *bias);
    }
    const LstmCell cell(fusion, sums, fusion.load(cx));
    fusion.store(hy, cell.h);
    fusion.store(cy, cell.c);
    store_gates(fusion, saved_gates, cell.gates);
  });
}

void plan_lstm_cell_backward(PlanBuilder builder, const MaybeTensor& given_grad_hy,
                             const MaybeTensor& given_grad_cy, const Tensor& cx, const Tensor& cy,
                             const Tensor& saved_gates, bool has_bias, const Tensor& grad_gates,
                             const Tensor& grad_cx, const MaybeTensor& grad_bias) {
  if (has_bias && !grad_bias) refuse_null("gradBiasOutOptional");
  const CellRules rules(cx);
  for (const Tensor* each : {&cy, &grad_cx}) rules.require_state(*each);
  for (const Tensor* each : {&saved_gates, &grad_gates}) rules.require_gates(*each);
  if (grad_bias) rules.require_bias(*grad_bias);

  builder = builder.in(computed(cx.dtype));
  const auto or_zero = [&](const MaybeTensor& gradient) {
    if (!gradient) return builder.constant(0);
    rules.require_state(*gradient);
    return View(*gradient);
  };
  const View all = builder.empty(saved_gates.shape());
  builder.fuse([&](Fusion& fusion) {
    const LstmCellGradient cell(fusion, load_gates(fusion, saved_gates), fusion.load(cx),
                                fusion.map(Formula::kTanh, {fusion.load(cy)}),
                                fusion.load(or_zero(given_grad_hy)),
                                fusion.load(or_zero(given_grad_cy)));
    fusion.store(grad_cx, cell.grad_previous_c);
    store_gates(fusion, all, cell.grad_sums);
  });
  builder.store(grad_gates, all);
  if (has_bias && grad_bias) {
    builder.add(Reduce{Reduce::Kind::kSum, builder.dtype(), 1}, *grad_bias, transposed(all, 0, 1));
  }
}

}  // namespace foothill::ops
