// One step of an LSTM, after its two matrix products, and the gradient of that.
#include "aclnnop/aclnn_thnn_fused_lstm_cell.h"
#include "ops/common/assembly.h"
#include "ops/common/operator.h"
#include "ops/recurrent/lstm_step.h"

using namespace foothill;
using namespace foothill::ops;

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

void cell(Plan& plan, const Tensor& from_input, const Tensor& from_hidden, const Tensor& cx,
          const MaybeTensor& input_bias, const MaybeTensor& hidden_bias, const Tensor& hy,
          const Tensor& cy, const Tensor& kept_gates) {
  const CellRules rules(cx);
  for (const Tensor* each : {&from_input, &from_hidden, &kept_gates}) rules.require_gates(*each);
  for (const Tensor* each : {&hy, &cy}) rules.require_state(*each);

  Workbench bench(plan, computed(cx.dtype));
  const View all = bench.map(Formula::kAdd, {from_input, from_hidden});
  for (const MaybeTensor& bias : {input_bias, hidden_bias}) {
    if (!bias) continue;
    rules.require_bias(*bias);
    bench.put(all, Formula::kAdd, {all, *bias});
  }
  const View state = bench.fresh(cx.shape());
  const View squashed = bench.fresh(cx.shape());
  add_lstm_step(bench, Gates::in(all), cx, state, squashed);
  bench.put(hy, Formula::kMul, {Gates::in(all).output, squashed});
  bench.put(cy, state);
  bench.put(kept_gates, all);
}

void cell_backward(Plan& plan, const MaybeTensor& given_of_hy, const MaybeTensor& given_of_cy,
                   const Tensor& cx, const Tensor& cy, const Tensor& kept_gates, bool has_bias,
                   const Tensor& of_gates, const Tensor& of_cx, const MaybeTensor& of_bias) {
  if (has_bias && !of_bias) refuse_null("gradBiasOutOptional");
  const CellRules rules(cx);
  for (const Tensor* each : {&cy, &of_cx}) rules.require_state(*each);
  for (const Tensor* each : {&kept_gates, &of_gates}) rules.require_gates(*each);
  if (of_bias) rules.require_bias(*of_bias);

  Workbench bench(plan, computed(cx.dtype));
  const auto or_zero = [&](const MaybeTensor& gradient) {
    if (!gradient) return bench.constant(0);
    rules.require_state(*gradient);
    return View(*gradient);
  };
  const View all = bench.fresh(kept_gates.shape());
  const View squashed = bench.map(Formula::kTanh, {cy});
  bench.put(of_cx,
            add_lstm_step_gradient(bench, Gates::in(kept_gates), cx, squashed, or_zero(given_of_hy),
                                   or_zero(given_of_cy), Gates::in(all)));
  bench.put(of_gates, all);
  if (has_bias && of_bias) {
    plan.add(Reduce{Reduce::Kind::kSum, bench.dtype(), 1}, *of_bias, transposed(all, 0, 1));
  }
}

}  // namespace

aclnnStatus aclnnThnnFusedLstmCellGetWorkspaceSize(
    const aclTensor* inputGates, const aclTensor* hiddenGates, const aclTensor* cx,
    const aclTensor* inputBiasOptional, const aclTensor* hiddenBiasOptional, aclTensor* hyOut,
    aclTensor* cyOut, aclTensor* gatesOut, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnThnnFusedLstmCell", cell, {workspaceSize, executor},
                 In{"inputGates", inputGates}, In{"hiddenGates", hiddenGates}, In{"cx", cx},
                 Optional(In{"inputBiasOptional", inputBiasOptional}),
                 Optional(In{"hiddenBiasOptional", hiddenBiasOptional}), Out{"hyOut", hyOut},
                 Out{"cyOut", cyOut}, Out{"gatesOut", gatesOut});
}
FOOTHILL_PHASE_TWO(aclnnThnnFusedLstmCell)

aclnnStatus aclnnThnnFusedLstmCellBackwardGetWorkspaceSize(
    const aclTensor* gradHyOptional, const aclTensor* gradCyOptional, const aclTensor* cx,
    const aclTensor* cy, const aclTensor* gates, bool hasBias, aclTensor* gradGatesOut,
    aclTensor* gradCxOut, aclTensor* gradBiasOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnThnnFusedLstmCellBackward", cell_backward, {workspaceSize, executor},
                 Optional(In{"gradHyOptional", gradHyOptional}),
                 Optional(In{"gradCyOptional", gradCyOptional}), In{"cx", cx}, In{"cy", cy},
                 In{"gates", gates}, hasBias, Out{"gradGatesOut", gradGatesOut},
                 Out{"gradCxOut", gradCxOut},
                 Optional(Out{"gradBiasOutOptional", gradBiasOutOptional}));
}
FOOTHILL_PHASE_TWO(aclnnThnnFusedLstmCellBackward)
