// The arithmetic of one step of an LSTM. States are [batch, hidden].
#pragma once

#include "ops/common/workbench.h"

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

// `gates` come as sums, and are activated in place. `squashed` gets tanh(c).
inline void add_lstm_step(Workbench& bench, const Gates& gates, const View& earlier_c,
                          const View& c, const View& squashed) {
  for (const View& gate : {gates.input, gates.forget, gates.output}) {
    bench.put(gate, Formula::kSigmoid, {gate});
  }
  bench.put(gates.candidate, Formula::kTanh, {gates.candidate});
  bench.put(c, Formula::kMul, {gates.input, gates.candidate});
  bench.put(c, Formula::kAffine, {gates.forget, earlier_c, c});
  bench.put(squashed, Formula::kTanh, {c});
}

// Writes the gradients of the gates' sums, and returns that of the earlier c.
inline View add_lstm_step_gradient(Workbench& bench, const Gates& gates, const View& earlier_c,
                                   const View& squashed, const View& of_h, const View& of_c,
                                   const Gates& of) {
  const auto times = [&](const View& a, const View& b) { return bench.map(Formula::kMul, {a, b}); };
  const View total = bench.map(Formula::kTanhBackward, {times(gates.output, of_h), squashed});
  bench.put(total, Formula::kAdd, {total, of_c});
  bench.put(of.input, Formula::kSigmoidBackward, {times(total, gates.candidate), gates.input});
  bench.put(of.forget, Formula::kSigmoidBackward, {times(total, earlier_c), gates.forget});
  bench.put(of.candidate, Formula::kTanhBackward, {times(total, gates.input), gates.candidate});
  bench.put(of.output, Formula::kSigmoidBackward, {times(squashed, of_h), gates.output});
  return times(total, gates.forget);
}

}  // namespace foothill::ops
