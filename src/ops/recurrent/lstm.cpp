// A stack of LSTM layers over whole sequences, and its gradients. A run is one layer in one
// direction. The plan has steps of its own for each moment of each run.
#include "aclnnop/aclnn_lstm.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"
#include "ops/recurrent/lstm_step.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

using Tensors = std::vector<Tensor>;
using OptionalTensors = std::optional<Tensors>;

// Bounds the length of a plan: moments times runs.
constexpr int64_t kMostSteps = int64_t{1} << 16;

// The sizes of a call, whose inputs the constructor checks.
class Network {
 public:
  Network(const Tensor& input, const Tensors& params, const Tensors& hx,
          const MaybeTensor& batch_sizes, bool has_biases, int64_t layer_count, double dropout,
          bool trains, bool is_bidirectional, bool is_batch_first)
      : layers(layer_count),
        directions(is_bidirectional ? 2 : 1),
        params_per_run(has_biases ? 4 : 2),
        input_(input),
        is_batch_first_(is_batch_first) {
    require_dtype(input, kFloats);
    if (layers < 1 || layers > kMostSteps) {
      refuse("numLayers is {}; it must be in [1, {}]", layers, kMostSteps);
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
    steps::checked_count({runs(), moments, batch, widest}, "input");
  }

  int64_t runs() const { return layers * directions; }
  Dims sequence_shape(int64_t features) const { return {moments, batch, features}; }

  // The moment that a run visits as its `step`th.
  int64_t moment(int64_t run, int64_t step) const {
    return run % directions == 0 ? step : moments - 1 - step;
  }

  // A run's share of its layer's output.
  View share_of(const View& output, int64_t run) const {
    return sliced(output, 2, run % directions * hidden, hidden);
  }

  // As [moments, batch, features].
  View time_first(const View& view) const {
    if (view.rank() == 2) return split(view, 0, moments, batch);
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
    require_like_input(tensor, shape, "each direction's h at each moment");
  }

  void require_history(const Tensors& list, const char* name) const {
    require_length(list, name, runs());
    for (const Tensor& each : list) {
      require_like_input(each, sequence_shape(hidden), "a state for each moment");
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
  int64_t moments = 0;
  int64_t batch = 0;
  int64_t hidden = 0;

 private:
  void measure_sequences(const MaybeTensor& batch_sizes) {
    require_rank(input_, batch_sizes ? 2 : 3, 3);
    moments = input_.shape()[is_batch_first_ ? 1 : 0];
    batch = input_.shape()[is_batch_first_ ? 0 : 1];
    if (batch_sizes) {
      if (is_batch_first_) refuse("batchFirst is set; with batchSizesOptional it must not be");
      require_dtype(*batch_sizes, kIndexTypes);
      if (input_.rank() == 2) {
        moments = batch_sizes->count();
        batch = input_.shape()[0] / std::max<int64_t>(moments, 1);
        require_shape(input_, {moments * batch, input_.shape()[1]},
                      "equally many rows for each of batchSizesOptional");
      }
      require_shape(*batch_sizes, {moments}, "a size for each moment");
    }
    if (moments < 1 || moments > kMostSteps / runs()) {
      refuse("input has {} moments; for these layers it must have 1 to {}", moments,
             kMostSteps / runs());
    }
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

// Which sequences have an element at which moment. The others keep their state, and give zeros.
class Presence {
 public:
  Presence(Workbench& bench, const Network& network, const MaybeTensor& batch_sizes)
      : bench_(bench) {
    if (!batch_sizes) return;
    const Dims shape = network.sequence_shape(1);
    mask_ =
        steps::result_of(bench.plan(), Map{Formula::kLt, DType::kI64}, bench.dtype(), shape,
                         steps::spread(steps::numbered(bench.plan(), {network.batch}), shape, 1),
                         steps::spread(*batch_sizes, shape));
  }

  View without_padding(const View& sequences) const {
    return mask_ ? bench_.map(Formula::kWhere, {*mask_, sequences, bench_.constant(0)}) : sequences;
  }

  void undo_if_absent(int64_t moment, const View& value, const View& otherwise) const {
    if (mask_) bench_.put(value, Formula::kWhere, {selected(*mask_, 0, moment), value, otherwise});
  }

 private:
  Workbench& bench_;
  std::optional<View> mask_;
};

// [moments, batch, features] as a matrix.
View rows_of(Workbench& bench, const View& sequences) {
  const Dims& shape = sequences.shape();
  return bench.read_as(sequences, {shape[0] * shape[1], shape[2]});
}

// What a run keeps of each moment, in the order of the operators' lists.
enum Kept : uint8_t { kInput, kCandidate, kForget, kOutput, kH, kC, kSquashed, kKeptCount };
using History = std::array<View, kKeptCount>;

History add_run(Workbench& bench, const Network& network, const Presence& presence, int64_t run,
                const View& rows, const Tensor* params, const Tensors& hx) {
  const View sums =
      split(bench.product(rows, matrices_transposed(params[0])), 0, network.moments, network.batch);
  for (int64_t bias = 2; bias < network.params_per_run; ++bias) {
    bench.put(sums, Formula::kAdd, {sums, params[bias]});
  }
  const Dims shape = network.sequence_shape(network.hidden);
  const Gates all = Gates::in(sums);
  History history{all.input,          all.candidate,      all.forget,        all.output,
                  bench.fresh(shape), bench.fresh(shape), bench.fresh(shape)};
  View h = selected(hx[0], 0, run);
  View c = selected(hx[1], 0, run);
  for (int64_t step = 0; step < network.moments; ++step) {
    const int64_t moment = network.moment(run, step);
    const auto now = [&](Kept kept) { return selected(history[kept], 0, moment); };
    const View gates = selected(sums, 0, moment);
    bench.with_scratch([&] {
      bench.put(gates, Formula::kAdd, {gates, bench.product(h, matrices_transposed(params[1]))});
    });
    add_lstm_step(bench, Gates::in(gates), c, now(kC), now(kSquashed));
    bench.put(now(kH), Formula::kMul, {now(kOutput), now(kSquashed)});
    presence.undo_if_absent(moment, now(kH), h);
    presence.undo_if_absent(moment, now(kC), c);
    h = now(kH);
    c = now(kC);
  }
  return history;
}

void lstm(Plan& plan, const Tensor& input, const Tensors& params, const Tensors& hx,
          const MaybeTensor& batch_sizes, bool has_biases, int64_t layers, double dropout,
          bool trains, bool is_bidirectional, bool is_batch_first, const Tensor& out,
          const Tensor& hy, const Tensor& cy, const OptionalTensors& i, const OptionalTensors& j,
          const OptionalTensors& f, const OptionalTensors& o, const OptionalTensors& h,
          const OptionalTensors& c, const OptionalTensors& squashed) {
  const Network network(input, params, hx, batch_sizes, has_biases, layers, dropout, trains,
                        is_bidirectional, is_batch_first);
  network.require_output(out);
  network.require_states(hy);
  network.require_states(cy);
  constexpr std::array kNames{"iOutOptional", "jOutOptional", "fOutOptional",    "oOutOptional",
                              "hOutOptional", "cOutOptional", "tanhCOutOptional"};
  const Tensors none;
  const std::array lists{i.value_or(none),       j.value_or(none), f.value_or(none),
                         o.value_or(none),       h.value_or(none), c.value_or(none),
                         squashed.value_or(none)};
  for (size_t kept = 0; kept < kKeptCount; ++kept) {
    for (const Tensor& each : lists[kept]) require_same_dtype(each, input);
    if (trains && !lists[kept].empty()) network.require_history(lists[kept], kNames[kept]);
  }

  Workbench bench(plan, computed(input.dtype));
  const Presence presence(bench, network, batch_sizes);
  const View output = bench.fresh(network.sequence_shape(network.directions * network.hidden));
  for (int64_t layer = 0; layer < layers; ++layer) {
    bench.with_scratch([&] {
      const View rows =
          rows_of(bench, layer == 0 ? network.time_first(input) : bench.copy_of(output));
      for (int64_t run = layer * network.directions; run < (layer + 1) * network.directions;
           ++run) {
        const History history =
            add_run(bench, network, presence, run, rows, &params[run * network.params_per_run], hx);
        const int64_t last = network.moment(run, network.moments - 1);
        bench.put(network.share_of(output, run), history[kH]);
        bench.put(selected(hy, 0, run), selected(history[kH], 0, last));
        bench.put(selected(cy, 0, run), selected(history[kC], 0, last));
        for (size_t kept = 0; kept < kKeptCount; ++kept) {
          if (trains && !lists[kept].empty()) bench.put(lists[kept][run], history[kept]);
        }
      }
    });
  }
  bench.put(network.time_first(out), presence.without_padding(output));
}

// The state that a run had before each moment.
View add_earlier(Workbench& bench, const Network& network, int64_t run, const Tensor& first,
                 const View& states) {
  View earlier = bench.fresh(states.shape());
  const bool is_forward = run % network.directions == 0;
  bench.put(selected(earlier, 0, network.moment(run, 0)), selected(first, 0, run));
  add_copy(bench.plan(), sliced(earlier, 0, is_forward ? 1 : 0, network.moments - 1),
           sliced(states, 0, is_forward ? 0 : 1, network.moments - 1));
  return earlier;
}

// Goes back through a run. of_h and of_c turn from the gradients of its last states into those of
// its first. Returns the gradient of the gates' sums.
View add_run_gradient(Workbench& bench, const Network& network, const Presence& presence,
                      int64_t run, const History& history, const View& earlier_c,
                      const View& weight, const View& of_output, const View& of_h,
                      const View& of_c) {
  View of_sums = bench.fresh(network.sequence_shape(kGateCount * network.hidden));
  for (int64_t step = network.moments; step-- > 0;) {
    const int64_t moment = network.moment(run, step);
    const auto now = [&](const View& sequences) { return selected(sequences, 0, moment); };
    bench.with_scratch([&] {
      const Gates gates{now(history[kInput]), now(history[kForget]), now(history[kCandidate]),
                        now(history[kOutput])};
      const View of_earlier_c = add_lstm_step_gradient(
          bench, gates, now(earlier_c), now(history[kSquashed]),
          bench.map(Formula::kAdd, {of_h, now(of_output)}), of_c, Gates::in(now(of_sums)));
      presence.undo_if_absent(moment, now(of_sums), bench.constant(0));
      const View of_earlier_h = bench.product(now(of_sums), weight);
      presence.undo_if_absent(moment, of_earlier_h, of_h);
      presence.undo_if_absent(moment, of_earlier_c, of_c);
      bench.put(of_h, of_earlier_h);
      bench.put(of_c, of_earlier_c);
    });
  }
  return of_sums;
}

void add_param_gradients(Workbench& bench, const Network& network, const View& of_sums,
                         const View& inputs, const View& earlier_h, const Tensor* of_params) {
  const View columns = matrices_transposed(of_sums);
  bench.put(of_params[0], bench.product(columns, inputs));
  bench.put(of_params[1], bench.product(columns, earlier_h));
  for (int64_t bias = 2; bias < network.params_per_run; ++bias) {
    bench.plan().add(Reduce{Reduce::Kind::kSum, bench.dtype(), 1}, of_params[bias], columns);
  }
}

void lstm_backward(Plan& plan, const Tensor& input, const Tensors& hx, const Tensors& params,
                   const MaybeTensor& of_out, const MaybeTensor& of_hy, const MaybeTensor& of_cy,
                   const Tensors& i, const Tensors& j, const Tensors& f, const Tensors& o,
                   const Tensors& h, const Tensors& c, const Tensors& squashed,
                   const MaybeTensor& batch_sizes, bool has_biases, int64_t layers, double dropout,
                   bool trains, bool is_bidirectional, bool is_batch_first, const Tensor& of_input,
                   const Tensor& of_hx, const Tensor& of_cx, const Tensors& of_params) {
  const Network network(input, params, hx, batch_sizes, has_biases, layers, dropout, trains,
                        is_bidirectional, is_batch_first);
  if (of_out) network.require_output(*of_out);
  if (of_hy) network.require_states(*of_hy);
  if (of_cy) network.require_states(*of_cy);
  for (const auto& [list, name] : {std::pair(&i, "i"),
                                   {&j, "j"},
                                   {&f, "f"},
                                   {&o, "o"},
                                   {&h, "h"},
                                   {&c, "c"},
                                   {&squashed, "tanhC"}}) {
    network.require_history(*list, name);
  }
  network.require_like_input(of_input, input.shape(), "input's shape");
  network.require_states(of_hx);
  network.require_states(of_cx);
  Network::require_length(of_params, "gradParamsOut", std::ssize(params));
  for (size_t p = 0; p < params.size(); ++p) {
    network.require_like_input(of_params[p], params[p].shape(), "its parameter's shape");
  }

  Workbench bench(plan, computed(input.dtype));
  const Presence presence(bench, network, batch_sizes);
  const auto copy_or_zeros = [&](const MaybeTensor& given) {
    return given ? bench.copy_of(*given) : bench.fresh_of(of_hx.shape(), 0);
  };
  const View of_h = copy_or_zeros(of_hy);
  const View of_c = copy_or_zeros(of_cy);
  const Dims output_shape = network.sequence_shape(network.directions * network.hidden);
  View of_output = of_out ? network.time_first(*of_out) : bench.fresh_of(output_shape, 0);
  for (int64_t layer = layers; layer-- > 0;) {
    const int64_t first_run = layer * network.directions;
    const View source = layer == 0 ? network.time_first(input) : bench.fresh(output_shape);
    for (int64_t run = first_run - network.directions; run >= 0 && run < first_run; ++run) {
      bench.put(network.share_of(source, run), h[run]);
    }
    const View inputs = rows_of(bench, presence.without_padding(source));
    const View of_inputs = bench.fresh_of(inputs.shape(), 0);
    for (int64_t run = first_run; run < first_run + network.directions; ++run) {
      bench.with_scratch([&] {
        const int64_t own = run * network.params_per_run;
        const History history{i[run], j[run], f[run], o[run], h[run], c[run], squashed[run]};
        const View of_sums =
            rows_of(bench, add_run_gradient(bench, network, presence, run, history,
                                            add_earlier(bench, network, run, hx[1], c[run]),
                                            params[own + 1], network.share_of(of_output, run),
                                            selected(of_h, 0, run), selected(of_c, 0, run)));
        add_param_gradients(bench, network, of_sums, inputs,
                            rows_of(bench, add_earlier(bench, network, run, hx[0], h[run])),
                            &of_params[own]);
        bench.put(of_inputs, Formula::kAdd, {of_inputs, bench.product(of_sums, params[own])});
      });
    }
    of_output = split(of_inputs, 0, network.moments, network.batch);
  }
  bench.put(network.time_first(of_input), of_output);
  bench.put(of_hx, of_h);
  bench.put(of_cx, of_c);
}

}  // namespace

aclnnStatus aclnnLSTMGetWorkspaceSize(const aclTensor* input, const aclTensorList* params,
                                      const aclTensorList* hx, const aclTensor* batchSizesOptional,
                                      bool hasBiases, int64_t numLayers, double dropout, bool train,
                                      bool bidirectional, bool batchFirst, aclTensor* out,
                                      aclTensor* hyOut, aclTensor* cyOut,
                                      aclTensorList* iOutOptional, aclTensorList* jOutOptional,
                                      aclTensorList* fOutOptional, aclTensorList* oOutOptional,
                                      aclTensorList* hOutOptional, aclTensorList* cOutOptional,
                                      aclTensorList* tanhCOutOptional, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare("aclnnLSTM", lstm, {workspaceSize, executor}, In{"input", input},
                 TensorsIn{"params", params}, TensorsIn{"hx", hx},
                 Optional(In{"batchSizesOptional", batchSizesOptional}), hasBiases, numLayers,
                 dropout, train, bidirectional, batchFirst, Out{"out", out}, Out{"hyOut", hyOut},
                 Out{"cyOut", cyOut}, Optional(TensorsOut{"iOutOptional", iOutOptional}),
                 Optional(TensorsOut{"jOutOptional", jOutOptional}),
                 Optional(TensorsOut{"fOutOptional", fOutOptional}),
                 Optional(TensorsOut{"oOutOptional", oOutOptional}),
                 Optional(TensorsOut{"hOutOptional", hOutOptional}),
                 Optional(TensorsOut{"cOutOptional", cOutOptional}),
                 Optional(TensorsOut{"tanhCOutOptional", tanhCOutOptional}));
}
FOOTHILL_PHASE_TWO(aclnnLSTM)

aclnnStatus aclnnLstmBackwardGetWorkspaceSize(
    const aclTensor* input, const aclTensorList* hx, const aclTensorList* params,
    const aclTensor* gradOutputOptional, const aclTensor* gradHyOptional,
    const aclTensor* gradCyOptional, const aclTensorList* i, const aclTensorList* j,
    const aclTensorList* f, const aclTensorList* o, const aclTensorList* h, const aclTensorList* c,
    const aclTensorList* tanhC, const aclTensor* batchSizesOptional, bool hasBiases,
    int64_t numLayers, double dropout, bool train, bool bidirectional, bool batchFirst,
    const aclBoolArray* /*reservedOptional*/, aclTensor* gradInputOut, aclTensor* gradHxOut,
    aclTensor* gradCxOut, aclTensorList* gradParamsOut, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnLstmBackward", lstm_backward, {workspaceSize, executor}, In{"input", input},
                 TensorsIn{"hx", hx}, TensorsIn{"params", params},
                 Optional(In{"gradOutputOptional", gradOutputOptional}),
                 Optional(In{"gradHyOptional", gradHyOptional}),
                 Optional(In{"gradCyOptional", gradCyOptional}), TensorsIn{"i", i},
                 TensorsIn{"j", j}, TensorsIn{"f", f}, TensorsIn{"o", o}, TensorsIn{"h", h},
                 TensorsIn{"c", c}, TensorsIn{"tanhC", tanhC},
                 Optional(In{"batchSizesOptional", batchSizesOptional}), hasBiases, numLayers,
                 dropout, train, bidirectional, batchFirst, Out{"gradInputOut", gradInputOut},
                 Out{"gradHxOut", gradHxOut}, Out{"gradCxOut", gradCxOut},
                 TensorsOut{"gradParamsOut", gradParamsOut});
}
FOOTHILL_PHASE_TWO(aclnnLstmBackward)
