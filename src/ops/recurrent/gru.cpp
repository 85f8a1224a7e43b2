// A stack of GRU layers over whole sequences, and its gradients.
#include "ops/recurrent/stack.h"

namespace foothill::ops {
namespace {

using enum Formula;
using Items = PlanBuilder::Items;
using Views = PlanBuilder::Views;

// The first three are the thirds of a row of gates, in PyTorch's order.
enum Saved : uint8_t { kReset, kUpdate, kNew, kHiddenNew, kState, kSavedCount };
constexpr int64_t kGateCount = 3;
using History = std::array<View, kSavedCount>;

View gate_of(const View& gates, int64_t gate) {
  const int64_t hidden = gates.shape().back() / kGateCount;
  return sliced(gates, gates.rank() - 1, gate * hidden, hidden);
}

// Unless it `saves` them, the history has only the state.
History add_run(PlanBuilder builder, const Stack& gru, const std::optional<View>& is_live,
                int64_t run, const View& rows, const Tensor* params, const Tensor& hx, bool saves) {
  const bool has_biases = gru.params_per_run > 2;
  const View products = builder.matmul(rows, matrices_transposed(params[0]));
  if (has_biases) builder.store(products, kAdd, {products, params[2]});
  const View bias = has_biases ? builder.clone(params[3]) : builder.full({gru.width}, 0);
  const View sums = split(products, 0, gru.time_steps, gru.batch);
  const States h(builder, gru, run, hx);
  const View hidden_new = builder.empty(h.after.shape());
  const auto ordered = [&](const View& view) { return Items{gru.in_order_of(run, view), 0}; };

  enum Output : uint8_t { kNext, kActivated, kNextHiddenNew };
  enum Input : uint8_t { kSums, kPrevious, kWeight, kBias, kIsLive };
  std::vector<Items> outputs{{h.after, 0}};
  if (saves) outputs.insert(outputs.end(), {ordered(sums), ordered(hidden_new)});
  std::vector<Items> inputs{ordered(sums),
                            {h.before, 0},
                            {unsqueezed(matrices_transposed(params[1]), 0), {}},
                            {bias, {}}};
  if (is_live) inputs.push_back(ordered(*is_live));
  builder.for_each_in_order(
      outputs, inputs, [saves, pads = is_live.has_value()](PlanBuilder step, Views out, Views in) {
        const View recurrent = step.matmul(in[kPrevious], in[kWeight]);
        step.fuse([&](Fusion& fusion) {
          const auto of_input = [&](Saved gate) { return fusion.load(gate_of(in[kSums], gate)); };
          const auto of_state = [&](Saved gate) {
            return fusion.map(kAdd, {fusion.load(gate_of(recurrent, gate)),
                                     fusion.load(gate_of(in[kBias], gate))});
          };
          const auto opening = [&](Saved gate) {
            return fusion.map(kSigmoid, {fusion.map(kAdd, {of_input(gate), of_state(gate)})});
          };
          const auto reset = opening(kReset);
          const auto update = opening(kUpdate);
          const auto share = of_state(kNew);
          const auto fresh =
              fusion.map(kTanh, {fusion.map(kAffine, {reset, share, of_input(kNew)})});
          const auto previous = fusion.load(in[kPrevious]);
          auto next = fusion.map(kAffine, {update, fusion.map(kSub, {previous, fresh}), fresh});
          if (pads) next = fusion.map(kWhere, {fusion.load(in[kIsLive]), next, previous});
          fusion.store(out[kNext], next);
          if (!saves) return;
          fusion.store(gate_of(out[kActivated], kReset), reset);
          fusion.store(gate_of(out[kActivated], kUpdate), update);
          fusion.store(gate_of(out[kActivated], kNew), fresh);
          fusion.store(out[kNextHiddenNew], share);
        });
      });
  return {gate_of(sums, kReset), gate_of(sums, kUpdate), gate_of(sums, kNew), hidden_new,
          gru.in_order_of(run, h.after)};
}

// The gradients of the two products' results, at each time step.
struct GradSums {
  View of_input;
  View of_state;
};

// Backpropagation through time, for one run, whose history has the state before each step. grad_h
// turns from the gradient of its last state into that of its first.
GradSums add_run_gradient(PlanBuilder builder, const Stack& gru, const std::optional<View>& is_live,
                          int64_t run, const History& history, const View& weight,
                          const View& grad_output, const View& grad_h) {
  GradSums sums{builder.empty(gru.sequence_shape(gru.width)),
                builder.empty(gru.sequence_shape(gru.width))};
  const auto back = [&](const View& view) {
    return Items{flipped(gru.in_order_of(run, view), 0), 0};
  };
  const auto whole = [](const View& view) { return Items{unsqueezed(view, 0), {}}; };

  enum Output : uint8_t { kOfInput, kOfState, kGradH };
  enum Input : uint8_t { kGradOutput = kSavedCount, kWeight, kIsLive };
  std::vector<Items> inputs;
  std::ranges::transform(history, std::back_inserter(inputs), back);
  // With adjacent rows, each time step's product reads the weight where it lies.
  const View columns = matrices_transposed(builder.clone(matrices_transposed(weight)));
  inputs.insert(inputs.end(), {back(grad_output), whole(columns)});
  if (is_live) inputs.push_back(back(*is_live));
  builder.for_each_in_order(
      {back(sums.of_input), back(sums.of_state), whole(grad_h)}, inputs,
      [pads = is_live.has_value()](PlanBuilder step, Views out, Views in) {
        step.fuse([&](Fusion& fusion) {
          const auto times = [&](auto a, auto b) { return fusion.map(kMul, {a, b}); };
          const auto unless_padded = [&](Fusion::Value value, const View& otherwise) {
            return pads ? fusion.map(kWhere,
                                     {fusion.load(in[kIsLive]), value, fusion.load(otherwise)})
                        : value;
          };
          const auto reset = fusion.load(in[kReset]);
          const auto update = fusion.load(in[kUpdate]);
          const auto fresh = fusion.load(in[kNew]);
          const View later = read_back(out[kGradH]);
          const auto total = fusion.map(kAdd, {fusion.load(later), fusion.load(in[kGradOutput])});
          const auto kept = times(total, update);
          const auto change = fusion.map(kSub, {fusion.load(in[kState]), fresh});
          const auto of_new = fusion.map(kTanhBackward, {fusion.map(kSub, {total, kept}), fresh});
          const std::array of_gates{
              fusion.map(kSigmoidBackward, {times(of_new, fusion.load(in[kHiddenNew])), reset}),
              fusion.map(kSigmoidBackward, {times(total, change), update}), of_new};
          fusion.store(out[kGradH], unless_padded(kept, later));
          for (int64_t gate = 0; gate < kGateCount; ++gate) {
            const auto of_state = gate == kNew ? times(of_new, reset) : of_gates[gate];
            fusion.store(gate_of(out[kOfInput], gate),
                         unless_padded(of_gates[gate], step.constant(0)));
            fusion.store(gate_of(out[kOfState], gate), unless_padded(of_state, step.constant(0)));
          }
        });
        step.store(out[kGradH], kAdd,
                   {read_back(out[kGradH]), step.matmul(read_back(out[kOfState]), in[kWeight])});
      });
  return sums;
}

}  // namespace

void plan_gru(PlanBuilder builder, const Padding& padding, const GruHistory& history,
              const Tensor& input, const Tensors& params, const Tensor& hx, bool has_biases,
              int64_t layers, bool trains, bool is_bidirectional, bool is_batch_first,
              const Tensor& out, const Tensor& hy) {
  const Stack gru(kGateCount, input, params, {hx}, padding.batch_sizes, has_biases, layers,
                  is_bidirectional, is_batch_first);
  gru.require_output(out);
  gru.require_states(hy);
  constexpr std::array kNames{"rOutOptional", "zOutOptional", "nOutOptional", "hnOutOptional",
                              "hOutOptional"};
  std::array<Tensors, kSavedCount> lists;
  for (size_t saved = 0; trains && saved < kSavedCount; ++saved) {
    lists[saved] = history[saved].value_or(Tensors());
    if (!lists[saved].empty()) gru.require_history(lists[saved], kNames[saved]);
  }

  builder = builder.in(computed(input.dtype));
  const std::optional<View> is_live = add_liveness(builder, gru, padding);
  const bool saves = !std::ranges::all_of(lists, &Tensors::empty);
  View sequences = gru.time_first(input);
  for (int64_t layer = 0; layer < layers; ++layer) {
    const View rows = rows_of(builder, sequences);
    sequences = builder.empty(gru.sequence_shape(gru.directions * gru.hidden));
    for (int64_t run = layer * gru.directions; run < (layer + 1) * gru.directions; ++run) {
      const History steps =
          add_run(builder, gru, is_live, run, rows, &params[run * gru.params_per_run], hx, saves);
      builder.store(gru.share_of(sequences, run), steps[kState]);
      builder.store(selected(hy, 0, run),
                    selected(gru.in_order_of(run, steps[kState]), 0, gru.time_steps - 1));
      for (size_t saved = 0; saved < kSavedCount; ++saved) {
        if (!lists[saved].empty()) builder.store(lists[saved][run], steps[saved]);
      }
    }
  }
  builder.store(gru.time_first(out), without_padding(builder, is_live, sequences));
}

void plan_gru_backward(PlanBuilder builder, const Padding& padding, const GruHistory& history,
                       const Tensor& input, const Tensors& params, const Tensor& hx,
                       const Tensor& grad_out, const Tensor& grad_hy, bool has_biases,
                       int64_t layers, bool is_bidirectional, bool is_batch_first,
                       const Tensor& grad_input, const Tensor& grad_hx,
                       const Tensors& grad_params) {
  const Stack gru(kGateCount, input, params, {hx}, padding.batch_sizes, has_biases, layers,
                  is_bidirectional, is_batch_first);
  gru.require_output(grad_out);
  gru.require_states(grad_hy);
  constexpr std::array kNames{"r", "z", "n", "hn", "h"};
  std::array<Tensors, kSavedCount> lists;
  for (size_t saved = 0; saved < kSavedCount; ++saved) {
    lists[saved] = history[saved].value_or(Tensors());
    gru.require_history(lists[saved], kNames[saved]);
  }
  gru.require_like_input(grad_input, input.shape(), "input's shape");
  gru.require_states(grad_hx);
  gru.require_gradients(params, grad_params);

  builder = builder.in(computed(input.dtype));
  const std::optional<View> is_live = add_liveness(builder, gru, padding);
  const View grad_h = builder.clone(grad_hy);
  View grad_output = gru.time_first(grad_out);
  for (int64_t layer = layers; layer-- > 0;) {
    const View inputs = add_layer_inputs(builder, gru, layer, is_live, input, lists[kState]);
    const View grad_inputs = builder.full(inputs.shape(), 0);
    for (int64_t run = layer * gru.directions; run < (layer + 1) * gru.directions; ++run) {
      const int64_t own = run * gru.params_per_run;
      const History steps{lists[kReset][run], lists[kUpdate][run], lists[kNew][run],
                          lists[kHiddenNew][run],
                          add_previous_states(builder, gru, run, hx, lists[kState][run])};
      const GradSums sums =
          add_run_gradient(builder, gru, is_live, run, steps, params[own + 1],
                           gru.share_of(grad_output, run), selected(grad_h, 0, run));
      const View of_input = rows_of(builder, sums.of_input);
      const std::array grad_biases{
          add_linear_gradients(builder, of_input, inputs, grad_params[own]),
          add_linear_gradients(builder, rows_of(builder, sums.of_state),
                               rows_of(builder, steps[kState]), grad_params[own + 1])};
      for (int64_t bias = 2; bias < gru.params_per_run; ++bias) {
        builder.store(grad_params[own + bias], grad_biases[bias - 2]);
      }
      builder.store(grad_inputs, kAdd, {grad_inputs, builder.matmul(of_input, params[own])});
    }
    grad_output = split(grad_inputs, 0, gru.time_steps, gru.batch);
  }
  builder.store(gru.time_first(grad_input), grad_output);
  builder.store(grad_hx, grad_h);
}

}  // namespace foothill::ops
