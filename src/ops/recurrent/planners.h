// Recurrent layers. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// Which sequences have an element at which time step: the first `batch_sizes` of each, or those
// that `mask` [time steps, batch, 1] names. With neither, all do.
struct Padding {
  MaybeTensor batch_sizes;
  std::optional<View> mask = std::nullopt;
};

// gru.cpp
// What the forward pass saves of each time step, for each run: the reset, update and new gates,
// the hidden state's share of the new gate, and the state.
using GruHistory = std::array<MaybeTensors, 5>;
void plan_gru(PlanBuilder builder, const Padding& padding, const GruHistory& history,
              const Tensor& input, const Tensors& params, const Tensor& hx, bool has_biases,
              int64_t layers, bool trains, bool is_bidirectional, bool is_batch_first,
              const Tensor& out, const Tensor& hy);
void plan_gru_backward(PlanBuilder builder, const Padding& padding, const GruHistory& history,
                       const Tensor& input, const Tensors& params, const Tensor& hx,
                       const Tensor& grad_out, const Tensor& grad_hy, bool has_biases,
                       int64_t layers, bool is_bidirectional, bool is_batch_first,
                       const Tensor& grad_input, const Tensor& grad_hx, const Tensors& grad_params);

// lstm.cpp
void plan_lstm(PlanBuilder builder, const Tensor& input, const Tensors& params, const Tensors& hx,
               const Padding& padding, bool has_biases, int64_t layers, bool trains,
               bool is_bidirectional, bool is_batch_first, const Tensor& out, const Tensor& hy,
               const Tensor& cy, const MaybeTensors& i, const MaybeTensors& j,
               const MaybeTensors& f, const MaybeTensors& o, const MaybeTensors& h,
               const MaybeTensors& c, const MaybeTensors& tanh_c);
void plan_lstm_backward(PlanBuilder builder, const Tensor& input, const Tensors& hx,
                        const Tensors& params, const MaybeTensor& grad_out,
                        const MaybeTensor& grad_hy, const MaybeTensor& grad_cy, const Tensors& i,
                        const Tensors& j, const Tensors& f, const Tensors& o, const Tensors& h,
                        const Tensors& c, const Tensors& tanh_c, const Padding& padding,
                        bool has_biases, int64_t layers, bool is_bidirectional, bool is_batch_first,
                        const Tensor& grad_input, const Tensor& grad_hx, const Tensor& grad_cx,
                        const Tensors& grad_params);

// lstm_cell.cpp
void plan_lstm_cell(PlanBuilder builder, const Tensor& from_input, const Tensor& from_hidden,
                    const Tensor& cx, const MaybeTensor& input_bias, const MaybeTensor& hidden_bias,
                    const Tensor& hy, const Tensor& cy, const Tensor& saved_gates);
void plan_lstm_cell_backward(PlanBuilder builder, const MaybeTensor& given_grad_hy,
                             const MaybeTensor& given_grad_cy, const Tensor& cx, const Tensor& cy,
                             const Tensor& saved_gates, bool has_bias, const Tensor& grad_gates,
                             const Tensor& grad_cx, const MaybeTensor& grad_bias);

// delta_rule.cpp
void plan_gated_delta_rule(PlanBuilder builder, const Tensor& query, const Tensor& key,
                           const Tensor& value, const MaybeTensor& beta, const Tensor& state,
                           const Tensor& lengths, const Tensor& state_indices,
                           const MaybeTensor& gate, const MaybeTensor& key_gate,
                           const MaybeTensor& accepted, float scale, const Tensor& out);

}  // namespace foothill::ops
