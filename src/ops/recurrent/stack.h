// What stacks of LSTM and GRU layers share. A run is one layer in one direction.
#pragma once

#include "math/formula_list.h"
#include "ops/common/indices.h"
#include "ops/recurrent/planners.h"

namespace foothill::ops {

// The sizes of a call, whose inputs the constructor checks.
class Stack {
 public:
  Stack(int64_t gates, const Tensor& input, const Tensors& params, const Tensors& hx,
        const MaybeTensor& batch_sizes, bool has_biases, int64_t layer_count, bool is_bidirectional,
        bool is_batch_first)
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
    measure_sequences(batch_sizes);
    require_rank(hx[0], 3);
    hidden = hx[0].shape()[2];
    for (const Tensor& each : hx) require_states(each);
    width = size_product(hidden, gates, "hx");
    check_params(params);
    const int64_t widest = std::max(width, input.shape().back());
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

  void require_gradients(const Tensors& params, const Tensors& gradients) const {
    require_length(gradients, "gradParamsOut", std::ssize(params));
    for (size_t p = 0; p < params.size(); ++p) {
      require_like_input(gradients[p], params[p].shape(), "its parameter's shape");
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
  int64_t width = 0;  // Of a row of gates.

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

// The padding as a mask. A sequence without an element keeps its state, and gives zeros.
inline std::optional<View> add_liveness(PlanBuilder builder, const Stack& stack,
                                        const Padding& padding) {
  const auto& [batch_sizes, mask] = padding;
  if (!batch_sizes) return mask;
  const Dims shape = stack.sequence_shape(1);
  return builder.add_temporary(Map{Formula::kLt, DType::kI64}, builder.dtype(), shape,
                               broadcast_along(builder.arange({stack.batch}), shape, 1),
                               broadcast_along(*batch_sizes, shape));
}

inline View without_padding(PlanBuilder builder, const std::optional<View>& is_live,
                            const View& sequences) {
  return is_live ? builder.map(Formula::kWhere, {*is_live, sequences, builder.constant(0)})
                 : sequences;
}

// [time steps, batch, features] as a matrix.
inline View rows_of(PlanBuilder builder, const View& sequences) {
  const Dims& shape = sequences.shape();
  return builder.reshape(sequences, {shape[0] * shape[1], shape[2]});
}

// The states of a run in its own order, with the first one in front.
struct States {
  States(PlanBuilder builder, const Stack& stack, int64_t run, const Tensor& initial)
      : all(builder.empty({stack.time_steps + 1, stack.batch, stack.hidden})),
        before(sliced(all, 0, 0, stack.time_steps)),
        after(sliced(all, 0, 1, stack.time_steps)) {
    builder.store(selected(all, 0, 0), selected(initial, 0, run));
  }

  View all;
  View before;  // Each step.
  View after;
};

// The state that a run had before each time step.
inline View add_previous_states(PlanBuilder builder, const Stack& stack, int64_t run,
                                const Tensor& initial, const View& saved) {
  const States states(builder, stack, run, initial);
  builder.store(states.after, stack.in_order_of(run, saved));
  return stack.in_order_of(run, states.before);
}

// What a layer read, as a matrix: the stack's input, or the states of the layer below.
inline View add_layer_inputs(PlanBuilder builder, const Stack& stack, int64_t layer,
                             const std::optional<View>& is_live, const Tensor& input,
                             const Tensors& states) {
  if (layer == 0)
    return rows_of(builder, without_padding(builder, is_live, stack.time_first(input)));
  const View source = builder.empty(stack.sequence_shape(stack.directions * stack.hidden));
  for (int64_t run = (layer - 1) * stack.directions; run < layer * stack.directions; ++run) {
    builder.store(stack.share_of(source, run), states[run]);
  }
  return rows_of(builder, without_padding(builder, is_live, source));
}

// Stores the gradient of a weight, and returns that of its bias.
inline View add_linear_gradients(PlanBuilder builder, const View& grad_sums, const View& inputs,
                                 const View& grad_weight) {
  const View columns = matrices_transposed(grad_sums);
  builder.store(grad_weight, builder.matmul(columns, inputs));
  return selected(builder.sum(columns), 1, 0);
}

}  // namespace foothill::ops
