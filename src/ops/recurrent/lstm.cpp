// A stack of LSTM layers over whole sequences, and its gradients. A run is one layer in one
// direction. The plan has steps of its own for each time step of each run.
#include "ops/common/steps.h"
#include "ops/recurrent/lstm_step.h"
#include "ops/recurrent/planners.h"

namespace foothill::ops {
namespace {

// Bounds the length of a plan: time steps times runs.
constexpr int64_t kMaxSteps = int64_t{1} << 16;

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
    if (layers < 1 || layers > kMaxSteps) {
      refuse("numLayers is {}; it must be in [1, {}]", layers, kMaxSteps);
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
    steps::checked_count({runs(), time_steps, batch, widest}, "input");
  }

  int64_t runs() const { return layers * directions; }
  Dims sequence_shape(int64_t features) const { return {time_steps, batch, features}; }

  // The time step that a run visits as its `step`th.
  int64_t time_step(int64_t run, int64_t step) const {
    return run % directions == 0 ? step : time_steps - 1 - step;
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
    if (time_steps < 1 || time_steps > kMaxSteps / runs()) {
      refuse("input has {} time steps; for these layers it must have 1 to {}", time_steps,
             kMaxSteps / runs());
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

// Which sequences have an element at which time step. The others keep their state, and give zeros.
class SequenceMask {
 public:
  SequenceMask(PlanBuilder& builder, const LstmShape& lstm, const MaybeTensor& batch_sizes)
      : builder_(builder) {
    if (!batch_sizes) return;
    const Dims shape = lstm.sequence_shape(1);
    mask_ = steps::result_of(builder.plan(), Map{Formula::kLt, DType::kI64}, builder.dtype(), shape,
                             steps::spread(steps::numbered(builder.plan(), {lstm.batch}), shape, 1),
                             steps::spread(*batch_sizes, shape));
  }

  View without_padding(const View& sequences) const {
    return mask_ ? builder_.map(Formula::kWhere, {*mask_, sequences, builder_.constant(0)})
                 : sequences;
  }

  void undo_in_padding(int64_t time_step, const View& value, const View& otherwise) const {
    if (mask_)
      builder_.store(value, Formula::kWhere, {selected(*mask_, 0, time_step), value, otherwise});
  }

 private:
  PlanBuilder& builder_;
  std::optional<View> mask_;
};

// [time steps, batch, features] as a matrix.
View rows_of(PlanBuilder& builder, const View& sequences) {
  const Dims& shape = sequences.shape();
  return builder.reshape(sequences, {shape[0] * shape[1], shape[2]});
}

// What the forward pass saves of each time step, in the order of the operators' lists.
enum Saved : uint8_t { kInput, kCandidate, kForget, kOutput, kH, kC, kTanhC, kSavedCount };
using History = std::array<View, kSavedCount>;

History add_run(PlanBuilder& builder, const LstmShape& lstm, const SequenceMask& mask, int64_t run,
                const View& rows, const Tensor* params, const Tensors& hx) {
  const View sums =
      split(builder.matmul(rows, matrices_transposed(params[0])), 0, lstm.time_steps, lstm.batch);
  for (int64_t bias = 2; bias < lstm.params_per_run; ++bias) {
    builder.store(sums, Formula::kAdd, {sums, params[bias]});
  }
  const Dims shape = lstm.sequence_shape(lstm.hidden);
  const Gates all = Gates::in(sums);
  History history{all.input,           all.candidate,        all.forget,
                  all.output,          builder.empty(shape), builder.empty(shape),
                  builder.empty(shape)};
  View h = selected(hx[0], 0, run);
  View c = selected(hx[1], 0, run);
  for (int64_t step = 0; step < lstm.time_steps; ++step) {
    const int64_t time_step = lstm.time_step(run, step);
    const auto now = [&](Saved saved) { return selected(history[saved], 0, time_step); };
    const View gates = selected(sums, 0, time_step);
    builder.with_scratch([&] {
      builder.store(gates, Formula::kAdd,
                    {gates, builder.matmul(h, matrices_transposed(params[1]))});
    });
    add_lstm_step(builder, Gates::in(gates), c, now(kC), now(kTanhC));
    builder.store(now(kH), Formula::kMul, {now(kOutput), now(kTanhC)});
    mask.undo_in_padding(time_step, now(kH), h);
    mask.undo_in_padding(time_step, now(kC), c);
    h = now(kH);
    c = now(kC);
  }
  return history;
}

// The state that a run had before each time step.
View add_previous_states(PlanBuilder& builder, const LstmShape& lstm, int64_t run,
                         const Tensor& first, const View& states) {
  View earlier = builder.empty(states.shape());
  const bool is_forward = run % lstm.directions == 0;
  builder.store(selected(earlier, 0, lstm.time_step(run, 0)), selected(first, 0, run));
  add_copy(builder.plan(), sliced(earlier, 0, is_forward ? 1 : 0, lstm.time_steps - 1),
           sliced(states, 0, is_forward ? 0 : 1, lstm.time_steps - 1));
  return earlier;
}

// Backpropagation through time, for one run. grad_h and grad_c turn from the gradients of its last
// states into those of its first. Returns the gradient of the gates' sums.
View add_run_gradient(PlanBuilder& builder, const LstmShape& lstm, const SequenceMask& mask,
                      int64_t run, const History& history, const View& previous_c,
                      const View& weight, const View& grad_output, const View& grad_h,
                      const View& grad_c) {
  View grad_sums = builder.empty(lstm.sequence_shape(kGateCount * lstm.hidden));
  for (int64_t step = lstm.time_steps; step-- > 0;) {
    const int64_t time_step = lstm.time_step(run, step);
    const auto now = [&](const View& sequences) { return selected(sequences, 0, time_step); };
    builder.with_scratch([&] {
      const Gates gates{now(history[kInput]), now(history[kForget]), now(history[kCandidate]),
                        now(history[kOutput])};
      const View grad_previous_c =
          add_lstm_step_gradient(builder, gates, now(previous_c), now(history[kTanhC]),
                                 builder.map(Formula::kAdd, {grad_h, now(grad_output)}), grad_c,
                                 Gates::in(now(grad_sums)));
      mask.undo_in_padding(time_step, now(grad_sums), builder.constant(0));
      const View grad_previous_h = builder.matmul(now(grad_sums), weight);
      mask.undo_in_padding(time_step, grad_previous_h, grad_h);
      mask.undo_in_padding(time_step, grad_previous_c, grad_c);
      builder.store(grad_h, grad_previous_h);
      builder.store(grad_c, grad_previous_c);
    });
  }
  return grad_sums;
}

void add_param_gradients(PlanBuilder& builder, const LstmShape& lstm, const View& grad_sums,
                         const View& inputs, const View& previous_h, const Tensor* grad_params) {
  const View columns = matrices_transposed(grad_sums);
  builder.store(grad_params[0], builder.matmul(columns, inputs));
  builder.store(grad_params[1], builder.matmul(columns, previous_h));
  for (int64_t bias = 2; bias < lstm.params_per_run; ++bias) {
    builder.plan().add(Reduce{Reduce::Kind::kSum, builder.dtype(), 1}, grad_params[bias], columns);
  }
}

}  // namespace

void plan_lstm(Plan& plan, const Tensor& input, const Tensors& params, const Tensors& hx,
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

  PlanBuilder builder(plan, computed(input.dtype));
  const SequenceMask mask(builder, lstm, batch_sizes);
  const View output = builder.empty(lstm.sequence_shape(lstm.directions * lstm.hidden));
  for (int64_t layer = 0; layer < layers; ++layer) {
    builder.with_scratch([&] {
      const View rows =
          rows_of(builder, layer == 0 ? lstm.time_first(input) : builder.clone(output));
      for (int64_t run = layer * lstm.directions; run < (layer + 1) * lstm.directions; ++run) {
        const History history =
            add_run(builder, lstm, mask, run, rows, &params[run * lstm.params_per_run], hx);
        const int64_t last = lstm.time_step(run, lstm.time_steps - 1);
        builder.store(lstm.share_of(output, run), history[kH]);
        builder.store(selected(hy, 0, run), selected(history[kH], 0, last));
        builder.store(selected(cy, 0, run), selected(history[kC], 0, last));
        for (size_t saved = 0; saved < kSavedCount; ++saved) {
          if (trains && !lists[saved].empty()) builder.store(lists[saved][run], history[saved]);
        }
      }
    });
  }
  builder.store(lstm.time_first(out), mask.without_padding(output));
}

void plan_lstm_backward(Plan& plan, const Tensor& input, const Tensors& hx, const Tensors& params,
                        const MaybeTensor& grad_out, const MaybeTensor& grad_hy,
                        const MaybeTensor& grad_cy, const Tensors& i, const Tensors& j,
                        const Tensors& f, const Tensors& o, const Tensors& h, const Tensors& c,
                        const Tensors& tanh_c, const MaybeTensor& batch_sizes, bool has_biases,
                        int64_t layers, double dropout, bool trains, bool is_bidirectional,
                        bool is_batch_first, const Tensor& grad_input, const Tensor& grad_hx,
                        const Tensor& grad_cx, const Tensors& grad_params) {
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

  PlanBuilder builder(plan, computed(input.dtype));
  const SequenceMask mask(builder, lstm, batch_sizes);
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
    const View inputs = rows_of(builder, mask.without_padding(source));
    const View grad_inputs = builder.full(inputs.shape(), 0);
    for (int64_t run = first_run; run < first_run + lstm.directions; ++run) {
      builder.with_scratch([&] {
        const int64_t own = run * lstm.params_per_run;
        const History history{i[run], j[run], f[run], o[run], h[run], c[run], tanh_c[run]};
        const View grad_sums = rows_of(
            builder, add_run_gradient(builder, lstm, mask, run, history,
                                      add_previous_states(builder, lstm, run, hx[1], c[run]),
                                      params[own + 1], lstm.share_of(grad_output, run),
                                      selected(grad_h, 0, run), selected(grad_c, 0, run)));
        add_param_gradients(
            builder, lstm, grad_sums, inputs,
            rows_of(builder, add_previous_states(builder, lstm, run, hx[0], h[run])),
            &grad_params[own]);
        builder.store(grad_inputs, Formula::kAdd,
                      {grad_inputs, builder.matmul(grad_sums, params[own])});
      });
    }
    grad_output = split(grad_inputs, 0, lstm.time_steps, lstm.batch);
  }
  builder.store(lstm.time_first(grad_input), grad_output);
  builder.store(grad_hx, grad_h);
  builder.store(grad_cx, grad_c);
}

}  // namespace foothill::ops
