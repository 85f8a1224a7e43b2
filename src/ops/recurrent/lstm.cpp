// A stack of LSTM layers over whole sequences, and its gradients.
#include "ops/recurrent/cell.h"
#include "ops/recurrent/stack.h"

namespace foothill::ops {
namespace {

using Items = PlanBuilder::Items;
using Views = PlanBuilder::Views;

// What the forward pass saves of each time step, in the order of the operators' lists.
enum Saved : uint8_t { kSavedI, kSavedJ, kSavedF, kSavedO, kH, kC, kTanhC, kSavedCount };
using History = std::array<View, kSavedCount>;

// Unless it `saves` them, the history has only h and c.
History add_run(PlanBuilder builder, const Stack& lstm, const std::optional<View>& is_live,
                int64_t run, const View& rows, const Tensor* params, const Tensors& hx,
                bool saves) {
  const View products = builder.matmul(rows, matrices_transposed(params[0]));
  if (lstm.params_per_run > 2) {
    builder.store(products, Formula::kAdd,
                  {products, builder.map(Formula::kAdd, {params[2], params[3]})});
  }
  const View sums = split(products, 0, lstm.time_steps, lstm.batch);
  const States h(builder, lstm, run, hx[0]);
  const States c(builder, lstm, run, hx[1]);
  const View tanh_c = builder.empty(h.after.shape());
  const auto ordered = [&](const View& view) { return Items{lstm.in_order_of(run, view), 0}; };

  enum Output : uint8_t { kNextH, kNextC, kActivated, kNextTanhC };
  enum Input : uint8_t { kSums, kPreviousH, kPreviousC, kWeight, kIsLive };
  std::vector<Items> outputs{{h.after, 0}, {c.after, 0}};
  if (saves) outputs.insert(outputs.end(), {ordered(sums), ordered(tanh_c)});
  std::vector<Items> inputs{ordered(sums),
                            {h.before, 0},
                            {c.before, 0},
                            {unsqueezed(matrices_transposed(params[1]), 0), {}}};
  if (is_live) inputs.push_back(ordered(*is_live));
  builder.for_each_in_order(
      outputs, inputs, [saves, pads = is_live.has_value()](PlanBuilder step, Views out, Views in) {
        const View recurrent = step.matmul(in[kPreviousH], in[kWeight]);
        step.fuse([&](Fusion& fusion) {
          const auto previous_c = fusion.load(in[kPreviousC]);
          LstmCell cell(fusion, plus_gates(fusion, load_gates(fusion, in[kSums]), recurrent),
                        previous_c);
          if (pads) {
            const auto lives = fusion.load(in[kIsLive]);
            cell.h = fusion.map(Formula::kWhere, {lives, cell.h, fusion.load(in[kPreviousH])});
            cell.c = fusion.map(Formula::kWhere, {lives, cell.c, previous_c});
          }
          fusion.store(out[kNextH], cell.h);
          fusion.store(out[kNextC], cell.c);
          if (!saves) return;
          store_gates(fusion, out[kActivated], cell.gates);
          fusion.store(out[kNextTanhC], cell.tanh_c);
        });
      });
  return {gate_of(sums, kInputGate),
          gate_of(sums, kCandidate),
          gate_of(sums, kForgetGate),
          gate_of(sums, kOutputGate),
          lstm.in_order_of(run, h.after),
          lstm.in_order_of(run, c.after),
          tanh_c};
}

// Backpropagation through time, for one run. grad_h and grad_c turn from the gradients of its last
// states into those of its first. Returns the gradient of the gates' sums.
View add_run_gradient(PlanBuilder builder, const Stack& lstm, const std::optional<View>& is_live,
                      int64_t run, const History& history, const View& previous_c,
                      const View& weight, const View& grad_output, const View& grad_h,
                      const View& grad_c) {
  View grad_sums = builder.empty(lstm.sequence_shape(kGateCount * lstm.hidden));
  const auto back = [&](const View& view) {
    return Items{flipped(lstm.in_order_of(run, view), 0), 0};
  };
  const auto whole = [](const View& view) { return Items{unsqueezed(view, 0), {}}; };

  // With adjacent rows, each time step's product reads the weight where it lies.
  const View columns = matrices_transposed(builder.clone(matrices_transposed(weight)));

  enum Output : uint8_t { kGradSums, kGradH, kGradC };
  enum Input : uint8_t { kPreviousC = kGateCount, kSavedTanhC, kGradOutput, kWeight, kIsLive };
  std::vector<Items> inputs{back(history[kSavedI]), back(history[kSavedF]), back(history[kSavedJ]),
                            back(history[kSavedO]), back(previous_c),       back(history[kTanhC]),
                            back(grad_output),      whole(columns)};
  if (is_live) inputs.push_back(back(*is_live));
  builder.for_each_in_order(
      {back(grad_sums), whole(grad_h), whole(grad_c)}, inputs,
      [pads = is_live.has_value()](PlanBuilder step, Views out, Views in) {
        using enum Formula;
        step.fuse([&](Fusion& fusion) {
          Gates gates{};
          for (size_t gate = 0; gate < kGateCount; ++gate) gates[gate] = fusion.load(in[gate]);
          const auto later_c = fusion.load(read_back(out[kGradC]));
          const auto later_h = fusion.load(read_back(out[kGradH]));
          LstmCellGradient cell(fusion, gates, fusion.load(in[kPreviousC]),
                                fusion.load(in[kSavedTanhC]),
                                fusion.map(kAdd, {later_h, fusion.load(in[kGradOutput])}), later_c);
          if (pads) {
            const auto lives = fusion.load(in[kIsLive]);
            const auto zero = fusion.load(step.constant(0));
            for (auto& sum : cell.grad_sums) sum = fusion.map(kWhere, {lives, sum, zero});
            cell.grad_previous_c = fusion.map(kWhere, {lives, cell.grad_previous_c, later_c});
          }
          fusion.store(out[kGradC], cell.grad_previous_c);
          store_gates(fusion, out[kGradSums], cell.grad_sums);
        });
        const View earlier_h = step.matmul(read_back(out[kGradSums]), in[kWeight]);
        if (!pads) return step.store(out[kGradH], earlier_h);
        step.store(out[kGradH], kWhere, {in[kIsLive], earlier_h, read_back(out[kGradH])});
      });
  return grad_sums;
}

Tensors two_states(const Tensors& hx) {
  if (hx.size() != 2) refuse("hx holds {} tensors; it must hold 2, h and c", hx.size());
  return hx;
}

}  // namespace

void plan_lstm(PlanBuilder builder, const Tensor& input, const Tensors& params, const Tensors& hx,
               const Padding& padding, bool has_biases, int64_t layers, bool trains,
               bool is_bidirectional, bool is_batch_first, const Tensor& out, const Tensor& hy,
               const Tensor& cy, const MaybeTensors& i, const MaybeTensors& j,
               const MaybeTensors& f, const MaybeTensors& o, const MaybeTensors& h,
               const MaybeTensors& c, const MaybeTensors& tanh_c) {
  const Stack lstm(kGateCount, input, params, two_states(hx), padding.batch_sizes, has_biases,
                   layers, is_bidirectional, is_batch_first);
  lstm.require_output(out);
  lstm.require_states(hy);
  lstm.require_states(cy);
  constexpr std::array kNames{"iOutOptional", "jOutOptional", "fOutOptional",    "oOutOptional",
                              "hOutOptional", "cOutOptional", "tanhCOutOptional"};
  const Tensors none;
  const std::array lists{i.value_or(none), j.value_or(none), f.value_or(none),     o.value_or(none),
                         h.value_or(none), c.value_or(none), tanh_c.value_or(none)};
  for (size_t saved = 0; saved < kSavedCount; ++saved) {
    for (const Tensor& each : lists[saved]) require_same_dtype(each, input);
    if (trains && !lists[saved].empty()) lstm.require_history(lists[saved], kNames[saved]);
  }

  builder = builder.in(computed(input.dtype));
  const std::optional<View> is_live = add_liveness(builder, lstm, padding);
  const bool saves = trains && !std::ranges::all_of(lists, &Tensors::empty);
  View sequences = lstm.time_first(input);
  for (int64_t layer = 0; layer < layers; ++layer) {
    const View rows = rows_of(builder, sequences);
    sequences = builder.empty(lstm.sequence_shape(lstm.directions * lstm.hidden));
    for (int64_t run = layer * lstm.directions; run < (layer + 1) * lstm.directions; ++run) {
      const History history =
          add_run(builder, lstm, is_live, run, rows, &params[run * lstm.params_per_run], hx, saves);
      const auto last = [&](Saved state) {
        return selected(lstm.in_order_of(run, history[state]), 0, lstm.time_steps - 1);
      };
      builder.store(lstm.share_of(sequences, run), history[kH]);
      builder.store(selected(hy, 0, run), last(kH));
      builder.store(selected(cy, 0, run), last(kC));
      for (size_t saved = 0; saved < kSavedCount; ++saved) {
        if (saves && !lists[saved].empty()) builder.store(lists[saved][run], history[saved]);
      }
    }
  }
  builder.store(lstm.time_first(out), without_padding(builder, is_live, sequences));
}

void plan_lstm_backward(PlanBuilder builder, const Tensor& input, const Tensors& hx,
                        const Tensors& params, const MaybeTensor& grad_out,
                        const MaybeTensor& grad_hy, const MaybeTensor& grad_cy, const Tensors& i,
                        const Tensors& j, const Tensors& f, const Tensors& o, const Tensors& h,
                        const Tensors& c, const Tensors& tanh_c, const Padding& padding,
                        bool has_biases, int64_t layers, bool is_bidirectional, bool is_batch_first,
                        const Tensor& grad_input, const Tensor& grad_hx, const Tensor& grad_cx,
                        const Tensors& grad_params) {
  const Stack lstm(kGateCount, input, params, two_states(hx), padding.batch_sizes, has_biases,
                   layers, is_bidirectional, is_batch_first);
  if (grad_out) lstm.require_output(*grad_out);
  if (grad_hy) lstm.require_states(*grad_hy);
  if (grad_cy) lstm.require_states(*grad_cy);
  for (const auto& [list, name] : {std::pair(&i, "i"),
                                   {&j, "j"},
                                   {&f, "f"},
                                   {&o, "o"},
                                   {&h, "h"},
                                   {&c, "c"},
                                   {&tanh_c, "tanhC"}}) {
    lstm.require_history(*list, name);
  }
  lstm.require_like_input(grad_input, input.shape(), "input's shape");
  lstm.require_states(grad_hx);
  lstm.require_states(grad_cx);
  lstm.require_gradients(params, grad_params);

  builder = builder.in(computed(input.dtype));
  const std::optional<View> is_live = add_liveness(builder, lstm, padding);
  const auto copy_or_zeros = [&](const MaybeTensor& given) {
    return given ? builder.clone(*given) : builder.full(grad_hx.shape(), 0);
  };
  const View grad_h = copy_or_zeros(grad_hy);
  const View grad_c = copy_or_zeros(grad_cy);
  const Dims output_shape = lstm.sequence_shape(lstm.directions * lstm.hidden);
  View grad_output = grad_out ? lstm.time_first(*grad_out) : builder.full(output_shape, 0);
  for (int64_t layer = layers; layer-- > 0;) {
    const int64_t first_run = layer * lstm.directions;
    const View inputs = add_layer_inputs(builder, lstm, layer, is_live, input, h);
    const View grad_inputs = builder.full(inputs.shape(), 0);
    for (int64_t run = first_run; run < first_run + lstm.directions; ++run) {
      const int64_t own = run * lstm.params_per_run;
      const History history{i[run], j[run], f[run], o[run], h[run], c[run], tanh_c[run]};
      const View grad_sums =
          rows_of(builder, add_run_gradient(builder, lstm, is_live, run, history,
                                            add_previous_states(builder, lstm, run, hx[1], c[run]),
                                            params[own + 1], lstm.share_of(grad_output, run),
                                            selected(grad_h, 0, run), selected(grad_c, 0, run)));
      const View previous_h =
          rows_of(builder, add_previous_states(builder, lstm, run, hx[0], h[run]));
      const View grad_bias = add_linear_gradients(builder, grad_sums, inputs, grad_params[own]);
      add_linear_gradients(builder, grad_sums, previous_h, grad_params[own + 1]);
      for (int64_t bias = 2; bias < lstm.params_per_run; ++bias) {
        builder.store(grad_params[own + bias], grad_bias);
      }
      builder.store(grad_inputs, Formula::kAdd,
                    {grad_inputs, builder.matmul(grad_sums, params[own])});
    }
    grad_output = split(grad_inputs, 0, lstm.time_steps, lstm.batch);
  }
  builder.store(lstm.time_first(grad_input), grad_output);
  builder.store(grad_hx, grad_h);
  builder.store(grad_cx, grad_c);
}

}  // namespace foothill::ops
