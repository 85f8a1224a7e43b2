// The arithmetic of one step of an LSTM. States are [batch, hidden].
#pragma once

#include "math/formula_list.h"
#include "ops/common/plan_builder.h"

namespace foothill::ops {

// In PyTorch's order, which is that of the quarters of a row of gates.
enum Gate : uint8_t { kInputGate, kForgetGate, kCandidate, kOutputGate, kGateCount };

using Gates = std::array<Fusion::Value, kGateCount>;

inline View gate_of(const View& gates, size_t gate) {
  const size_t last = gates.rank() - 1;
  const int64_t hidden = gates.shape()[last] / kGateCount;
  return sliced(gates, last, static_cast<int64_t>(gate) * hidden, hidden);
}

inline Gates load_gates(Fusion& fusion, const View& gates) {
  Gates values{};
  for (size_t gate = 0; gate < kGateCount; ++gate) values[gate] = fusion.load(gate_of(gates, gate));
  return values;
}

inline Gates plus_gates(Fusion& fusion, Gates sums, const View& terms) {
  const Gates more = load_gates(fusion, terms);
  for (size_t gate = 0; gate < kGateCount; ++gate) {
    sums[gate] = fusion.map(Formula::kAdd, {sums[gate], more[gate]});
  }
  return sums;
}

inline void store_gates(Fusion& fusion, const View& out, const Gates& values) {
  for (size_t gate = 0; gate < kGateCount; ++gate) fusion.store(gate_of(out, gate), values[gate]);
}

struct LstmCell {
  LstmCell(Fusion& fusion, const Gates& sums, Fusion::Value previous_c) {
    using enum Formula;
    for (size_t gate = 0; gate < kGateCount; ++gate) {
      gates[gate] = fusion.map(gate == kCandidate ? kTanh : kSigmoid, {sums[gate]});
    }
    const auto added = fusion.map(kMul, {gates[kInputGate], gates[kCandidate]});
    c = fusion.map(kAffine, {gates[kForgetGate], previous_c, added});
    tanh_c = fusion.map(kTanh, {c});
    h = fusion.map(kMul, {gates[kOutputGate], tanh_c});
  }

  Gates gates{};  // Activated.
  Fusion::Value c{};
  Fusion::Value tanh_c{};
  Fusion::Value h{};
};

struct LstmCellGradient {
  LstmCellGradient(Fusion& fusion, const Gates& gates, Fusion::Value previous_c,
                   Fusion::Value tanh_c, Fusion::Value grad_h, Fusion::Value grad_c) {
    using enum Formula;
    const auto times = [&](auto a, auto b) { return fusion.map(kMul, {a, b}); };
    const auto through_h = fusion.map(kTanhBackward, {times(gates[kOutputGate], grad_h), tanh_c});
    const auto total = fusion.map(kAdd, {through_h, grad_c});
    const Gates grad_gates{times(total, gates[kCandidate]), times(total, previous_c),
                           times(total, gates[kInputGate]), times(tanh_c, grad_h)};
    for (size_t gate = 0; gate < kGateCount; ++gate) {
      grad_sums[gate] = fusion.map(gate == kCandidate ? kTanhBackward : kSigmoidBackward,
                                   {grad_gates[gate], gates[gate]});
    }
    grad_previous_c = times(total, gates[kForgetGate]);
  }

  Gates grad_sums{};
  Fusion::Value grad_previous_c{};
};

}  // namespace foothill::ops
