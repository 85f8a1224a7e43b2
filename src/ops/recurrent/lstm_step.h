// The arithmetic of one step of an LSTM. States are [batch, hidden].
#pragma once

#include "ops/common/plan_builder.h"

namespace foothill::ops {

inline constexpr int64_t kGateCount = 4;

struct Gates {
  // The quarters of the last dimension, in PyTorch's order.
  static Gates in(const View& all) {
    const size_t last = all.rank() - 1;
    const int64_t hidden = all.shape()[last] / kGateCount;
    const auto quarter = [&](int64_t which) { return sliced(all, last, which * hidden, hidden); };
    return {quarter(0), quarter(1), quarter(2), quarter(3)};
  }

  View input;
  View forget;
  View candidate;
  View output;
};

// `gates` come as sums, and are activated in place. `tanh_c` gets tanh(c).
inline void add_lstm_step(PlanBuilder& builder, const Gates& gates, const View& previous_c,
                          const View& c, const View& tanh_c) {
  for (const View& gate : {gates.input, gates.forget, gates.output}) {
    builder.store(gate, Formula::kSigmoid, {gate});
  }
  builder.store(gates.candidate, Formula::kTanh, {gates.candidate});
  builder.store(c, Formula::kMul, {gates.input, gates.candidate});
  builder.store(c, Formula::kAffine, {gates.forget, previous_c, c});
  builder.store(tanh_c, Formula::kTanh, {c});
}

// Writes the gradients of the gates' sums, and returns that of the earlier c.
inline View add_lstm_step_gradient(PlanBuilder& builder, const Gates& gates, const View& previous_c,
                                   const View& tanh_c, const View& grad_h, const View& grad_c,
                                   const Gates& grads) {
  const auto times = [&](const View& a, const View& b) {
    return builder.map(Formula::kMul, {a, b});
  };
  const View total = builder.map(Formula::kTanhBackward, {times(gates.output, grad_h), tanh_c});
  builder.store(total, Formula::kAdd, {total, grad_c});
  builder.store(grads.input, Formula::kSigmoidBackward,
                {times(total, gates.candidate), gates.input});
  builder.store(grads.forget, Formula::kSigmoidBackward, {times(total, previous_c), gates.forget});
  builder.store(grads.candidate, Formula::kTanhBackward,
                {times(total, gates.input), gates.candidate});
  builder.store(grads.output, Formula::kSigmoidBackward, {times(tanh_c, grad_h), gates.output});
  return times(total, gates.forget);
}

}  // namespace foothill::ops
