#include <algorithm>

#include "base/arithmetic.h"
#include "ops/windows/planners.h"

namespace foothill::ops {
namespace {

constexpr size_t kFirstSpatial = 2;
constexpr size_t kSpatialRank = 3;

// A number for each of the last `rank` spatial dimensions, and `lowest` for the others.
Window::Numbers spatial_numbers(const Dims& given, const char* name, size_t rank, int32_t lowest) {
  if (given.size() != 1 && given.size() != rank) {
    refuse("{} has {} numbers; it must have one, or one for each of the {} spatial dimensions",
           name, given.size(), rank);
  }
  Window::Numbers numbers{lowest, lowest, lowest};
  for (size_t d = 0; d < rank; ++d) {
    const int64_t number = given[given.size() == 1 ? 0 : d];
    if (number < lowest || number > INT32_MAX) {
      refuse("{} holds {}; each number must be in [{}, {}]", name, number, lowest, INT32_MAX);
    }
    numbers[kSpatialRank - rank + d] = static_cast<int32_t>(number);
  }
  return numbers;
}

View with_three_spatial_dims(View view) {
  while (view.rank() < kFirstSpatial + kSpatialRank) view = unsqueezed(view, kFirstSpatial);
  return view;
}

int64_t output_channels(const Tensor& input, const Tensor& weight, bool is_transposed,
                        int64_t groups) {
  const int64_t channels = input.shape()[1];
  if (groups < 1 || groups > INT32_MAX || channels % groups != 0 ||
      weight.shape()[0] % groups != 0) {
    refuse(
        "groups is {}; it must be in [1, {}], and divide input's {} channels and weight's first "
        "size, {}",
        groups, INT32_MAX, channels, weight.shape()[0]);
  }
  const size_t dim = is_transposed ? 0 : 1;
  const int64_t expected = is_transposed ? channels : channels / groups;
  if (weight.shape()[dim] != expected) {
    refuse(
        "weight has shape {}; for input's {} channels in {} groups, dimension {} must have size {}",
        to_string(weight.shape()), channels, groups, dim, expected);
  }
  if (!is_transposed) return weight.shape()[0];
  if (weight.shape()[1] > kMaxSpanBytes / groups) {
    refuse("weight has shape {} and groups is {}; out must have at most 2^56 channels",
           to_string(weight.shape()), groups);
  }
  return weight.shape()[1] * groups;
}

// From the first to the last of `count` places that are `step` apart.
int64_t distance(int64_t count, int64_t step, const Tensor& tensor, const char* step_name) {
  if (count - 1 > kMaxSpanBytes / step) {
    refuse("{} has shape {} and {} holds {}; together they must span at most 2^56 positions",
           tensor.name, to_string(tensor.shape()), step_name, step);
  }
  return (count - 1) * step;
}

struct Geometry {
  Window window;
  Dims shape;  // Of the result.
};

Geometry geometry_of(const Tensor& input, const Tensor& weight, const Dims& stride,
                     const Dims& padding, const Dims& dilation, bool is_transposed,
                     const Dims& output_padding, int64_t groups) {
  require_dtype(input, kFloats);
  require_dtype(weight, kFloats);
  require_rank(input, kFirstSpatial + 1, kFirstSpatial + kSpatialRank);
  require_rank(weight, input.rank());
  const size_t rank = input.rank() - kFirstSpatial;
  const Window window{spatial_numbers(stride, "stride", rank, 1),
                      spatial_numbers(padding, "padding", rank, 0),
                      spatial_numbers(dilation, "dilation", rank, 1)};
  const Window::Numbers extra =
      is_transposed ? spatial_numbers(output_padding, "outputPadding", rank, 0) : Window::Numbers{};

  Dims shape{input.shape()[0], output_channels(input, weight, is_transposed, groups)};
  for (size_t dim = kFirstSpatial, d = kSpatialRank - rank; dim < input.rank(); ++dim, ++d) {
    if (weight.shape()[dim] == 0) {
      refuse("weight has shape {}; its window must not be empty", to_string(weight.shape()));
    }
    if (extra[d] >= std::max(window.stride[d], window.dilation[d])) {
      refuse("outputPadding holds {}; it must be less than the stride, {}, or the dilation, {}",
             extra[d], window.stride[d], window.dilation[d]);
    }
    const int64_t span = distance(weight.shape()[dim], window.dilation[d], weight, "dilation") + 1;
    const int64_t pads = 2 * int64_t{window.padding[d]};
    const int64_t size = input.shape()[dim];
    if (is_transposed) {
      const int64_t unpadded = distance(size, window.stride[d], input, "stride") + span + extra[d];
      if (unpadded <= pads) {
        refuse("padding holds {}; twice that must be less than the {} positions that it shortens",
               window.padding[d], unpadded);
      }
      shape.push_back(unpadded - pads);
    } else {
      if (span > size + pads) {
        refuse("weight's window spans {} in dimension {}; it must fit into the padded input, {}",
               span, dim, size + pads);
      }
      shape.push_back((size + pads - span) / window.stride[d] + 1);
    }
  }
  return {window, shape};
}

// A padding before and one after each spatial dimension. The primitives take the part that both
// sides share, and the rest of it is stored.
class UnevenPadding {
 public:
  static bool is_given(const Dims& padding, const Tensor& input) {
    return input.rank() > kFirstSpatial + 1 && padding.size() == 2 * (input.rank() - kFirstSpatial);
  }

  explicit UnevenPadding(const Dims& padding) : given_(padding) {
    for (size_t i = 0; i < padding.size(); i += 2) {
      for (const int64_t side : {padding[i], padding[i + 1]})
        spatial_numbers({side}, "padding", 1, 0);
      shared.push_back(std::min(padding[i], padding[i + 1]));
    }
  }

  // A temporary with room for the rest, or the tensor itself.
  Tensor widened(PlanBuilder builder, const Tensor& tensor) const {
    require_rank(tensor, kFirstSpatial + shared.size());
    Dims shape = tensor.shape();
    for (size_t d = 0; d < shared.size(); ++d) {
      shape[kFirstSpatial + d] += given_[2 * d] + given_[2 * d + 1] - 2 * shared[d];
    }
    return shape == tensor.shape() ? tensor : with_view(tensor, builder.empty(tensor.dtype, shape));
  }

  Tensor padded(PlanBuilder builder, const Tensor& tensor) const {
    Tensor wide = widened(builder, tensor);
    if (wide.shape() == tensor.shape()) return wide;
    builder.store(wide, builder.constant(0));
    builder.store(inner(wide, tensor), tensor);
    return wide;
  }

  void crop(PlanBuilder builder, const Tensor& wide, const Tensor& out) const {
    if (wide.shape() != out.shape()) builder.store(out, inner(wide, out));
  }

  Dims shared;

 private:
  View inner(View wide, const View& model) const {
    for (size_t d = 0, dim = kFirstSpatial; d < shared.size(); ++d, ++dim) {
      wide = sliced(wide, dim, given_[2 * d] - shared[d], model.shape()[dim]);
    }
    return wide;
  }

  Dims given_;
};

Step& add_in_3d(PlanBuilder builder, const Primitive& primitive, const View& out, const View& a,
                const View& b) {
  return builder.add(primitive, with_three_spatial_dims(out), with_three_spatial_dims(a),
                     with_three_spatial_dims(b));
}

void add_channel_sums(PlanBuilder builder, const View& out, const View& terms) {
  const DType dtype = out.dtype == terms.dtype ? terms.dtype : computed(terms.dtype);
  builder.add(Reduce{Reduce::Kind::kSum, dtype, terms.rank() - 1}, out, transposed(terms, 0, 1));
}

// [time, batch, channels] as [batch, channels, time].
View with_time_last(const View& view) { return with_dim_moved(view, 0, 2); }

// `result` is the output, or its gradient.
Window checked_tbc(const Tensor& input, const Tensor& weight, const Tensor& bias, int64_t pad,
                   const Tensor& result) {
  require_dtype(input, kFloats);
  require_rank(input, 3);
  require_rank(weight, 3);
  const int64_t span = weight.shape()[0];
  const int64_t channels = weight.shape()[2];
  require_floats(weight, {span, input.shape()[2], channels}, "a row for each input channel");
  require_floats(bias, {channels}, "one element for each column of weight");
  const Window window{.padding = spatial_numbers({pad}, "pad", 1, 0)};
  const int64_t padded = input.shape()[0] + 2 * pad;
  if (span == 0 || span > padded) {
    refuse("weight's window spans {}; it must be in [1, {}], to fit into the padded sequence", span,
           padded);
  }
  require_floats(result, {padded - span + 1, input.shape()[1], channels},
                 "the convolution's shape");
  return window;
}

}  // namespace

void plan_convolution(PlanBuilder builder, const Tensor& input, const Tensor& weight,
                      const MaybeTensor& bias, const Dims& stride, const Dims& padding,
                      const Dims& dilation, bool is_transposed, const Dims& output_padding,
                      int64_t groups, const Tensor& out) {
  if (UnevenPadding::is_given(padding, input)) {
    const UnevenPadding uneven(padding);
    const Tensor result = is_transposed ? uneven.widened(builder, out) : out;
    plan_convolution(builder, is_transposed ? input : uneven.padded(builder, input), weight, bias,
                     stride, uneven.shared, dilation, is_transposed, output_padding, groups,
                     result);
    return uneven.crop(builder, result, out);
  }
  const auto [window, shape] =
      geometry_of(input, weight, stride, padding, dilation, is_transposed, output_padding, groups);
  if (bias) require_floats(*bias, {shape[1]}, "one element for each channel of out");
  require_floats(out, shape, "the convolution's shape");
  Step& step = add_in_3d(builder, Convolution{window, groups, is_transposed}, out, input, weight);
  step.set(Convolution::kBias, bias);
}

void plan_depthwise_convolution(PlanBuilder builder, const Tensor& self, const Tensor& weight,
                                const Dims& kernel, const MaybeTensor& bias, const Dims& stride,
                                const Dims& padding, const Dims& dilation, const Tensor& out) {
  require_rank(self, kFirstSpatial + 2);
  require_rank(weight, self.rank());
  const Window::Numbers size = spatial_numbers(kernel, "kernelSize", 2, 1);
  const int64_t groups = std::max<int64_t>(self.shape()[1], 1);
  require_shape(weight,
                {round_up(weight.shape()[0], groups), std::min<int64_t>(self.shape()[1], 1),
                 size[1], size[2]},
                "a multiple of self's channels, 1, and then kernelSize");
  plan_convolution(builder, self, weight, bias, stride, padding, dilation, false, {}, groups, out);
}

void plan_convolution_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                               const Tensor& weight, const Dims& stride, const Dims& padding,
                               const Dims& dilation, bool is_transposed, const Dims& output_padding,
                               int64_t groups, const Dims& mask, const MaybeTensor& grad_input,
                               const MaybeTensor& grad_weight, const MaybeTensor& grad_bias) {
  require_flags(mask, 3);
  if (mask[0] != 0 && !grad_input) refuse_null("gradInputOutOptional");
  if (mask[1] != 0 && !grad_weight) refuse_null("gradWeightOutOptional");
  if (mask[2] != 0 && !grad_bias) refuse_null("gradBiasOutOptional");
  if (UnevenPadding::is_given(padding, input)) {
    const UnevenPadding uneven(padding);
    const bool crops = !is_transposed && grad_input && mask[0] != 0;
    if (crops) require_floats(*grad_input, input.shape(), "input's shape");
    const MaybeTensor result = crops ? uneven.widened(builder, *grad_input) : grad_input;
    plan_convolution_backward(builder, is_transposed ? uneven.padded(builder, gradient) : gradient,
                              is_transposed ? input : uneven.padded(builder, input), weight, stride,
                              uneven.shared, dilation, is_transposed, output_padding, groups, mask,
                              result, grad_weight, grad_bias);
    if (crops) uneven.crop(builder, *result, *grad_input);
    return;
  }
  const auto [window, shape] =
      geometry_of(input, weight, stride, padding, dilation, is_transposed, output_padding, groups);
  require_floats(gradient, shape, "the convolution's shape");
  if (grad_input && mask[0] != 0) {
    require_floats(*grad_input, input.shape(), "input's shape");
    add_in_3d(builder, Convolution{window, groups, !is_transposed}, *grad_input, gradient, weight);
  }
  if (grad_weight && mask[1] != 0) {
    require_floats(*grad_weight, weight.shape(), "weight's shape");
    add_in_3d(builder, WeightGradient{window, groups}, *grad_weight,
              is_transposed ? gradient : input, is_transposed ? input : gradient);
  }
  if (grad_bias && mask[2] != 0) {
    require_floats(*grad_bias, {shape[1]}, "one element for each channel of gradOutput");
    add_channel_sums(builder, *grad_bias, gradient);
  }
}

void plan_conv_tbc(PlanBuilder builder, const Tensor& self, const Tensor& weight,
                   const Tensor& bias, int64_t pad, const Tensor& out) {
  add_in_3d(builder, Convolution{checked_tbc(self, weight, bias, pad, out), 1, false},
            with_time_last(out), with_time_last(self), transposed(weight, 0, 2))
      .set(Convolution::kBias, bias);
}

void plan_conv_tbc_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                            const Tensor& weight, const Tensor& bias, int64_t pad,
                            const Tensor& grad_input, const Tensor& grad_weight,
                            const Tensor& grad_bias) {
  const Window window = checked_tbc(input, weight, bias, pad, gradient);
  require_floats(grad_input, input.shape(), "input's shape");
  require_floats(grad_weight, weight.shape(), "weight's shape");
  require_floats(grad_bias, bias.shape(), "bias's shape");
  add_in_3d(builder, Convolution{window, 1, true}, with_time_last(grad_input),
            with_time_last(gradient), transposed(weight, 0, 2));
  add_in_3d(builder, WeightGradient{window, 1}, transposed(grad_weight, 0, 2),
            with_time_last(input), with_time_last(gradient));
  add_channel_sums(builder, grad_bias, with_time_last(gradient));
}

}  // namespace foothill::ops
