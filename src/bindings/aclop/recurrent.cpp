// One recurrent layer in one direction. Its weights are the transposes of PyTorch's.
#include "bindings/aclop/types.h"
#include "ops/recurrent/planners.h"

namespace foothill::aclop {

using namespace ops;

namespace {

// Gives every tensor one dtype, the shape that the stacks' planners want, and the order in which
// the layer visits the time steps.
class Layer {
 public:
  Layer(Call& call, int64_t gate_count, const Value& hidden_weight) : call_(call) {
    const Dims x = call.input(0).shape();
    const Dims weight = hidden_weight.shape();
    if (x.size() < 2 || x.size() > 3 || weight.size() != 2) {
      refuse("the input has shape {} and a weight {}; they must be [T, B, I] and a matrix",
             to_string(x), to_string(weight));
    }
    steps_ = x.size() == 3 ? x[0] : 1;
    batch_ = x[x.size() - 2];
    features = x.back();
    width_ = weight[1];
    hidden = width_ / gate_count;
    dtype_ = call.input(0).dtype() == DType::kF64 ? DType::kF64 : DType::kF32;
    is_reversed_ =
        choice(call.attribute("direction", "UNIDIRECTIONAL"), {"UNIDIRECTIONAL", "REDIRECTIONAL"})
            .flag();
    for (const auto& [name, value] : {std::pair("use_peephole", 0),
                                      {"cell_clip", -1},
                                      {"num_proj", 0},
                                      {"time_major", 1},
                                      {"forget_bias", 0},
                                      {"stateful", 0}}) {
      expect(call, call.attribute(name), value);
    }
    expect(call, call.attribute("activation"), "tanh");
    expect(call, call.attribute("recurrent_activation"), "sigmoid");
    // torch-npu passes the gradient a C string, which arrives as the number 1.
    if (const Value cell = call.attribute("cell_type"); cell.is_text()) expect(call, cell, "LSTM");
    // The gradients' default is -1.
    if (call.attribute("keep_prob", 1).real() != -1) expect(call, call.attribute("keep_prob"), 1);
    ignore(call, call.attribute("cell_depth"), call.attribute("merge_mode"),
           call.attribute("bias_type"));
  }

  Tensor with_shape(const Value& value, const Dims& shape) const {
    require_dtype(value.tensor(), kFloats);
    return typed(shaped(value, shape), dtype_).tensor();
  }
  Tensor sequences(const Value& value, int64_t size) const {
    const Tensor tensor = with_shape(value, {steps_, batch_, size});
    return is_reversed_ ? with_view(tensor, flipped(tensor, 0)) : tensor;
  }
  Tensor sequences(const Value& value) const { return sequences(value, hidden); }
  Tensor state(const Value& value) const {
    return value.exists() ? with_shape(value, {1, batch_, hidden}) : zeros({1, batch_, hidden});
  }
  Tensor weight(const Value& value, int64_t rows) const {
    const Tensor tensor = with_shape(value, {rows, width_});
    return with_view(tensor, matrices_transposed(tensor));
  }
  Tensor bias(const Value& value) const {
    return value.exists() ? with_shape(value, {width_}) : zeros({width_});
  }
  Tensor zeros(const Dims& shape) const {
    return with_view(Value(0).scalar(), call_.builder().in(dtype_).full(shape, 0));
  }

  // The weights of the input and of the state, which may be one tensor.
  Tensors weights(const Value& first, const Value& second) const {
    if (second.exists()) return {weight(first, features), weight(second, hidden)};
    const Tensor both = weight(first, features + hidden);
    return {with_view(both, sliced(both, 1, 0, features)),
            with_view(both, sliced(both, 1, features, hidden))};
  }

  // A mask has a state's shape at each time step. Clients pass a scalar for none.
  Padding padding(const Value& mask) const {
    if (!mask.exists() || mask.shape().empty() || element_count(mask.shape()) == 0) return {};
    if (mask.shape().size() == 1) {
      refuse("{} holds lengths; Foothill lacks that mode, so it must be a mask [T, B, H]",
             mask.name());
    }
    return {std::nullopt, sliced(sequences(mask), 2, 0, std::min<int64_t>(hidden, 1))};
  }

  int64_t features;
  int64_t hidden;

 private:
  Call& call_;
  int64_t steps_;
  int64_t batch_;
  int64_t width_;
  DType dtype_;
  bool is_reversed_;
};

void expect_pytorchs_gates(Call& call) {
  choice(call.attribute("gate_order", "ijfo"), {"ifjo", "ifco"});
}

void expect_pytorchs_gru(Call& call) {
  choice(call.attribute("gate_order", "zrh"), {"rzh"});
  expect(call, call.attribute("reset_after"), 1);
}

}  // namespace

void lstm(Call& call, bool has_one_weight) {
  expect_pytorchs_gates(call);
  const Layer layer(call, 4, call.input(1));
  const size_t bias = has_one_weight ? 2 : 3;
  const Tensor x = layer.sequences(call.input(0), layer.features);
  Tensors params = layer.weights(call.input(1), has_one_weight ? none() : call.input(2));
  params.insert(params.end(), {layer.bias(call.input(bias)), layer.bias(none())});
  const Padding padding = layer.padding(call.input(bias + 1));
  const Tensors hx{layer.state(call.input(bias + 2)), layer.state(call.input(bias + 3))};
  enum Output : uint8_t { kY, kH, kC, kI, kJ, kF, kO, kTanhC, kCount };
  std::array<Tensors, kCount> out;
  for (size_t i = 0; i < kCount; ++i) out[i] = {layer.sequences(call.output(i))};
  const Tensor last_h = layer.state(none());
  plan_lstm(call.builder(), x, params, hx, padding, true, 1, true, false, false, out[kY][0], last_h,
            layer.state(none()), out[kI], out[kJ], out[kF], out[kO], out[kH], out[kC], out[kTanhC]);
}

void lstm_gradient(Call& call, bool has_one_weight) {
  enum Input : uint8_t {
    kX,
    kWeight,
    kOther,
    kY,
    kFirstH,
    kFirstC,
    kH,
    kC,
    kGradY,
    kGradH,
    kGradC,
    kI,
    kJ,
    kF,
    kO,
    kTanhC,
    kMask,
    kCount = kMask + 5
  };
  expect_pytorchs_gates(call);
  // The last four are for dropout and peepholes.
  for (size_t i = 0; i < kCount; ++i) ignore(call, call.input(i));
  const Layer layer(call, 4, call.input(kWeight));
  const Tensor x = layer.sequences(call.input(kX), layer.features);
  Tensors params = layer.weights(call.input(kWeight), has_one_weight ? none() : call.input(kOther));
  params.insert(params.end(), 2, layer.bias(none()));
  const Tensors hx{layer.state(call.input(kFirstH)), layer.state(call.input(kFirstC))};
  std::array<Tensors, kMask> in;
  for (const size_t i : {kH, kC, kGradY, kI, kJ, kF, kO, kTanhC})
    in[i] = {layer.sequences(call.input(i))};
  for (const size_t i : {kGradH, kGradC}) in[i] = {layer.state(call.input(i))};
  const Padding padding = layer.padding(call.input(kMask));

  const size_t bias = has_one_weight ? 1 : 2;
  Tensors grad_params = layer.weights(call.output(0), has_one_weight ? none() : call.output(1));
  grad_params.insert(grad_params.end(), {layer.bias(call.output(bias)), layer.bias(none())});
  const Tensors out{layer.sequences(call.output(bias + 1), layer.features),
                    layer.state(call.output(bias + 2)), layer.state(call.output(bias + 3))};
  plan_lstm_backward(call.builder(), x, hx, params, in[kGradY][0], in[kGradH][0], in[kGradC][0],
                     in[kI], in[kJ], in[kF], in[kO], in[kH], in[kC], in[kTanhC], padding, true, 1,
                     false, false, out[0], out[1], out[2], grad_params);
}

void gru(Call& call) {
  enum Input : uint8_t { kX, kInputWeight, kHiddenWeight, kInputBias, kHiddenBias, kMask, kFirstH };
  enum Output : uint8_t { kY, kH, kUpdate, kReset, kNew, kHiddenNew, kCount };
  expect_pytorchs_gru(call);
  const Layer layer(call, 3, call.input(kHiddenWeight));
  const Tensor x = layer.sequences(call.input(kX), layer.features);
  Tensors params = layer.weights(call.input(kInputWeight), call.input(kHiddenWeight));
  params.insert(params.end(),
                {layer.bias(call.input(kInputBias)), layer.bias(call.input(kHiddenBias))});
  const Padding padding = layer.padding(call.input(kMask));
  const Tensor hx = layer.state(call.input(kFirstH));
  std::array<Tensors, kCount> out;
  for (size_t i = 0; i < kCount; ++i) out[i] = {layer.sequences(call.output(i))};
  plan_gru(call.builder(), padding,
           {out[kReset], out[kUpdate], out[kNew], out[kHiddenNew], out[kH]}, x, params, hx, true, 1,
           true, false, false, out[kY][0], layer.state(none()));
}

void gru_gradient(Call& call) {
  enum Input : uint8_t {
    kX,
    kInputWeight,
    kHiddenWeight,
    kY,
    kFirstH,
    kH,
    kGradY,
    kGradH,
    kUpdate,
    kReset,
    kNew,
    kHiddenNew,
    kMask,
    kDropout
  };
  expect_pytorchs_gru(call);
  ignore(call, call.input(kY), call.input(kDropout));
  const Layer layer(call, 3, call.input(kHiddenWeight));
  const Tensor x = layer.sequences(call.input(kX), layer.features);
  Tensors params = layer.weights(call.input(kInputWeight), call.input(kHiddenWeight));
  params.insert(params.end(), 2, layer.bias(none()));
  std::array<Tensors, kMask> in;
  for (const size_t i : {kH, kGradY, kUpdate, kReset, kNew, kHiddenNew})
    in[i] = {layer.sequences(call.input(i))};
  for (const size_t i : {kFirstH, kGradH}) in[i] = {layer.state(call.input(i))};
  const Padding padding = layer.padding(call.input(kMask));

  Tensors grad_params = layer.weights(call.output(0), call.output(1));
  grad_params.insert(grad_params.end(), {layer.bias(call.output(2)), layer.bias(call.output(3))});
  const Tensor grad_x = layer.sequences(call.output(4), layer.features);
  plan_gru_backward(call.builder(), padding,
                    {in[kReset], in[kUpdate], in[kNew], in[kHiddenNew], in[kH]}, x, params,
                    in[kFirstH][0], in[kGradY][0], in[kGradH][0], true, 1, false, false, grad_x,
                    layer.state(call.output(5)), grad_params);
}

}  // namespace foothill::aclop
