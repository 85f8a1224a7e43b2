// A stack of LSTM layers over whole sequences, and its gradients. A run is one layer in one
// direction.
#include "ops/common/indices.h"
#include "ops/recurrent/cell.h"
#include "ops/recurrent/planners.h"

namespace foothill::ops {
namespace {

// The sizes of a call, whose inputs the constructor checks.
class LstmShape {
 public:
  LstmShape(const Tensor& input, const Tensors& params, const Tensors& hx,
            const MaybeTensor& batch_sizes, bool has_biases, int64_t layer_count, double dropout,
            bool trains, bool is_bidirectional, bool is_batch_first)
      : layers(layer_count),
        directions(is_bidirectional ? 2 : 1),
        params_per_run(has_biases ? 4 : 2),
        input_(input),
        is_batch_first_(is_batch_first) {
    require_dtype(input, kFloats);
    if (layers < 1 || layers > std::ssize(params)) {
      refuse("numLayers is {}; it must be at least 1, and params must hold each layer's tensors",
             layers);
    }
    if (dropout != 0 && trains && layers > 1) {
      refuse("dropout is {}; Foothill lacks dropout between layers, so it must be 0", dropout);
    }
    measure_sequences(batch_sizes);
    if (hx.size() != 2) refuse("hx holds {} tensors; it must hold 2, h and c", hx.size());
    require_rank(hx[0], 3);
    hidden = hx[0].shape()[2];
    for (const Tensor& each : hx) require_states(each);
    check_params(params);
    const int64_t widest = std::max(size_product(hidden, kGateCount, "hx"), input.shape().back());
    checked_count({runs(), time_steps, batch, widest}, "input");
  }

  int64_t runs() const { return layers * directions; }
  Dims sequence_shape(int64_t features) const { return {time_steps, batch, features}; }

  // Sequences with their time steps in the order in which a run visits them, or back from that.
  View in_order_of(int64_t run, const View& sequences) const {
    return run % directions == 0 ? sequences : flipped(sequences, 0);
  }

  // A run's share of its layer's output.
  View share_of(const View& output, int64_t run) const {
    return sliced(output, 2, run % directions * hidden, hidden);
  }

  // As [time steps, batch, features].
  View time_first(const View& view) const {
    if (view.rank() == 2) return split(view, 0, time_steps, batch);
    return is_batch_first_ ? transposed(view, 0, 1) : view;
  }

  void require_like_input(const Tensor& tensor, const Dims& shape, const char* origin) const {
    require_same_dtype(tensor, input_);
    require_shape(tensor, shape, origin);
  }

  void require_states(const Tensor& tensor) const {
    require_like_input(tensor, {runs(), batch, hidden}, "a state for each run and sequence");
  }

  void require_output(const Tensor& tensor) const {
    Dims shape = sequence_shape(directions * hidden);
    if (is_batch_first_) std::swap(shape[0], shape[1]);
    require_like_input(tensor, shape, "each direction's h at each time step");
  }

  void require_history(const Tensors& list, const char* name) const {
    require_length(list, name, runs());
    for (const Tensor& each : list) {
      require_like_input(each, sequence_shape(hidden), "a state for each time step");
    }
  }

  static void require_length(const Tensors& list, const char* name, int64_t length) {
    if (std::ssize(list) != length) {
      refuse("{} holds {} tensors; for these layers it must hold {}", name, list.size(), length);
    }
  }

  int64_t layers;
  int64_t directions;
  int64_t params_per_run;
  int64_t time_steps = 0;
  int64_t batch = 0;
  int64_t hidden = 0;

 private:
  void measure_sequences(const MaybeTensor& batch_sizes) {
    require_rank(input_, batch_sizes ? 2 : 3, 3);
    time_steps = input_.shape()[is_batch_first_ ? 1 : 0];
    batch = input_.shape()[is_batch_first_ ? 0 : 1];
    if (batch_sizes) {
      if (is_batch_first_) refuse("batchFirst is set; with batchSizesOptional it must not be");
      require_dtype(*batch_sizes, kIndexTypes);
      if (input_.rank() == 2) {
        time_steps = batch_sizes->count();
        batch = input_.shape()[0] / std::max<int64_t>(time_steps, 1);
        require_shape(input_, {time_steps * batch, input_.shape()[1]},
                      "equally many rows for each of batchSizesOptional");
      }
      require_shape(*batch_sizes, {time_steps}, "a size for each time step");
    }
    if (time_steps < 1) refuse("input has {} time steps; it must have at least 1", time_steps);
  }

  void check_params(const Tensors& params) const {
    require_length(params, "params", runs() * params_per_run);
    const int64_t width = size_product(hidden, kGateCount, "hx");
    for (int64_t run = 0; run < runs(); ++run) {
      const Tensor* own = &params[run * params_per_run];
      const int64_t features = run < directions ? input_.shape().back() : directions * hidden;
      require_like_input(own[0], {width, features}, "the weight of a layer's input");
      require_like_input(own[1], {width, hidden}, "the weight of h");
      for (int64_t bias = 2; bias < params_per_run; ++bias) {
        require_like_input(own[bias], {width}, "a bias");
      }
    }
  }

  const Tensor& input_;
  bool is_batch_first_;
};

using Items = PlanBuilder::Items;
using Views = PlanBuilder::Views;

// [time steps, batch, 1]: which sequences have an element at which time step. The others keep their
// state, and give zeros.
std::optional<View> add_liveness(PlanBuilder builder, const LstmShape& lstm,
                                 const MaybeTensor& batch_sizes) {
  if (!batch_sizes) return std::nullopt;
  const Dims shape = lstm.sequence_shape(1);
  return builder.add_temporary(Map{Formula::kLt, DType::kI64}, builder.dtype(), shape,
                               broadcast_along(builder.arange({lstm.batch}), shape, 1),
                               broadcast_along(*batch_sizes, shape));
}

View without_padding(PlanBuilder builder, const std::optional<View>& is_live,
                     const View& sequences) {
  return is_live ? builder.map(Formula::kWhere, {*is_live, sequences, builder.constant(0)})
                 : sequences;
}

// [time steps, batch, features] as a matrix.
View rows_of(PlanBuilder builder, const View& sequences) {
  const Dims& shape = sequences.shape();
  return builder.reshape(sequences, {shape[0] * shape[1], shape[2]});
}

// The states of a run in its own order, with the first one in front.
struct States {
  States(PlanBuilder builder, const LstmShape& lstm, int64_t run, const Tensor& initial)
      : all(builder.empty({lstm.time_steps + 1, lstm.batch, lstm.hidden})),
        before(sliced(all, 0, 0, lstm.time_steps)),
        after(sliced(all, 0, 1, lstm.time_steps)) {
    builder.store(selected(all, 0, 0), selected(initial, 0, run));
  }

  View all;
  View before;  // Each step.
  View after;
};

// What the forward pass saves of each time step, in the order of the operators' lists.
enum Saved : uint8_t { kSavedI, kSavedJ, kSavedF, kSavedO, kH, kC, kTanhC, kSavedCount };
using History = std::array<View, kSavedCount>;

// Unless it `saves` them, the history has only h and c.
History add_run(PlanBuilder builder, const LstmShape& lstm, const std::optional<View>& is_live,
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

// The state that a run had before each time step.
View add_previous_states(PlanBuilder builder, const LstmShape& lstm, int64_t run,
                         const Tensor& initial, const View& saved) {
  const States states(builder, lstm, run, initial);
  builder.store(states.after, lstm.in_order_of(run, saved));
  return lstm.in_order_of(run, states.before);
}

// Backpropagation through time, for one run. grad_h and grad_c turn from the gradients of its last
// states into those of its first. Returns the gradient of the gates' sums.
View add_run_gradient(PlanBuilder builder, const LstmShape& lstm,
                      const std::optional<View>& is_live, int64_t run, const History& history,
                      const View& previous_c, const View& weight, const View& grad_output,
                      const View& grad_h, const View& grad_c) {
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

void add_param_gradients(PlanBuilder builder, const LstmShape& lstm, const View& grad_sums,
                         const View& inputs, const View& previous_h, const Tensor* grad_params) {
  const View columns = matrices_transposed(grad_sums);
  builder.store(grad_params[0], builder.matmul(columns, inputs));
  builder.store(grad_params[1], builder.matmul(columns, previous_h));
  if (lstm.params_per_run == 2) return;
  const View sums = builder.add_temporary(Reduce{Reduce::Kind::kSum, builder.dtype(), 1},
                                          builder.dtype(), grad_params[2].shape(), columns);
  builder.store(grad_params[2], sums);
  builder.store(grad_params[3], sums);
}

}  // namespace

void plan_lstm(PlanBuilder builder, const Tensor& input, const Tensors& params, const Tensors& hx,
               const MaybeTensor& batch_sizes, bool has_biases, int64_t layers, double dropout,
               bool trains, bool is_bidirectional, bool is_batch_first, const Tensor& out,
               const Tensor& hy, const Tensor& cy, const MaybeTensors& i, const MaybeTensors& j,
               const MaybeTensors& f, const MaybeTensors& o, const MaybeTensors& h,
               const MaybeTensors& c, const MaybeTensors& tanh_c) {
  const LstmShape lstm(input, params, hx, batch_sizes, has_biases, layers, dropout, trains,
                       is_bidirectional, is_batch_first);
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
  const std::optional<View> is_live = add_liveness(builder, lstm, batch_sizes);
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
                        const Tensors& c, const Tensors& tanh_c, const MaybeTensor& batch_sizes,
                        bool has_biases, int64_t layers, double dropout, bool trains,
                        bool is_bidirectional, bool is_batch_first, const Tensor& grad_input,
                        const Tensor& grad_hx, const Tensor& grad_cx, const Tensors& grad_params) {
  const LstmShape lstm(input, params, hx, batch_sizes, has_biases, layers, dropout, trains,
                       is_bidirectional, is_batch_first);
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
  LstmShape::require_length(grad_params, "gradParamsOut", std::ssize(params));
  for (size_t p = 0; p < params.size(); ++p) {
    lstm.require_like_input(grad_params[p], params[p].shape(), "its parameter's shape");
  }

  builder = builder.in(computed(input.dtype));
  const std::optional<View> is_live = add_liveness(builder, lstm, batch_sizes);
  const auto copy_or_zeros = [&](const MaybeTensor& given) {
    return given ? builder.clone(*given) : builder.full(grad_hx.shape(), 0);
  };
  const View grad_h = copy_or_zeros(grad_hy);
  const View grad_c = copy_or_zeros(grad_cy);
  const Dims output_shape = lstm.sequence_shape(lstm.directions * lstm.hidden);
  View grad_output = grad_out ? lstm.time_first(*grad_out) : builder.full(output_shape, 0);
  for (int64_t layer = layers; layer-- > 0;) {
    const int64_t first_run = layer * lstm.directions;
    const View source = layer == 0 ? lstm.time_first(input) : builder.empty(output_shape);
    for (int64_t run = first_run - lstm.directions; run >= 0 && run < first_run; ++run) {
      builder.store(lstm.share_of(source, run), h[run]);
    }
    const View inputs = rows_of(builder, without_padding(builder, is_live, source));
    const View grad_inputs = builder.full(inputs.shape(), 0);
    for (int64_t run = first_run; run < first_run + lstm.directions; ++run) {
      const int64_t own = run * lstm.params_per_run;
      const History history{i[run], j[run], f[run], o[run], h[run], c[run], tanh_c[run]};
      const View grad_sums =
          rows_of(builder, add_run_gradient(builder, lstm, is_live, run, history,
                                            add_previous_states(builder, lstm, run, hx[1], c[run]),
                                            params[own + 1], lstm.share_of(grad_output, run),
                                            selected(grad_h, 0, run), selected(grad_c, 0, run)));
      add_param_gradients(builder, lstm, grad_sums, inputs,
                          rows_of(builder, add_previous_states(builder, lstm, run, hx[0], h[run])),
                          &grad_params[own]);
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
