// Convolutions and folding.
#include "bindings/aclop/types.h"
#include "ops/common/pieces.h"
#include "planned.h"

namespace foothill::aclop {

using namespace ops;
using namespace ops::planned;

namespace {

struct Geometry {
  Geometry(Call& call, const Tensor& images)
      : stride(spatial(call.attribute("strides")).integers()),
        padding(call.attribute("pads").integers()),
        dilation(spatial(call.attribute("dilations", Dims(images.rank(), 1))).integers()) {
    require_rank(images, 4, 5);
    expect(call, call.attribute("data_format"), images.rank() == 4 ? "NCHW" : "NCDHW");
    expect(call, call.attribute("offset_x"), 0);
    for (const char* name : {"strides", "dilations"}) {
      const Dims steps = call.attribute(name, Dims{1, 1}).integers();
      if (steps[0] != 1 || steps[1] != 1) {
        refuse("{} is {}; it must be 1 for N and C", name, to_string(steps));
      }
    }
    const size_t rank = images.rank() - 2;
    if (stride.size() != rank || dilation.size() != rank || padding.size() != 2 * rank) {
      refuse("strides and dilations must have {} numbers, and pads {}", images.rank(), 2 * rank);
    }
  }

  // torch-npu computes a transposed convolution's gradient as a convolution. An output_padding of
  // a stride or more, which a larger dilation allows, gives that more windows than `out` wants.
  Dims with_surplus(const Tensor& out, const Tensor& input, const Tensor& weight) const {
    Dims shape = out.shape();
    if (out.rank() != input.rank() || weight.rank() != input.rank()) return shape;
    for (size_t d = 0; d < stride.size(); ++d) {
      const auto real = [](int64_t number) { return static_cast<double>(number); };
      const double room = real(input.shape()[d + 2]) + real(padding[2 * d]) +
                          real(padding[2 * d + 1]) -
                          real(dilation[d]) * real(weight.shape()[d + 2] - 1) - 1;
      const double rest = room - real(stride[d]) * real(shape[d + 2] - 1);
      if (stride[d] > 0 && rest > 0 && rest < std::min(real(dilation[d]), 0x1p10)) {
        shape[d + 2] += static_cast<int64_t>(rest) / stride[d];
      }
    }
    checked_count(shape, out.name);
    return shape;
  }

  Dims stride;
  Dims padding;  // Before and after each dimension.
  Dims dilation;
};

}  // namespace

Value depthwise(const Value& filter) {
  const Dims sizes = filter.shape();
  if (sizes.size() != 4 || (sizes[0] != 1 && sizes[1] != 1)) {
    refuse("{} has shape {}; it must be [1, C, H, W]", filter.name(), to_string(sizes));
  }
  return shaped(filter, Dims{sizes[0] * sizes[1], 1, sizes[2], sizes[3]});
}

void convolution(Call& call, const Value& filter, const Value& groups) {
  const Tensor input = call.input(0).tensor();
  const Geometry geometry(call, input);
  const Tensor weight = filter.tensor();
  const MaybeTensor bias = flat(call.input(2)).maybe_tensor();
  const Tensor out = call.output(0).tensor();
  const Dims shape = geometry.with_surplus(out, input, weight);
  const bool is_cropped = shape != out.shape();
  const Tensor whole = is_cropped ? with_view(out, call.builder().empty(out.dtype, shape)) : out;
  of_Convolution(call.builder(), input, weight, bias, geometry.stride, geometry.padding,
                 geometry.dilation, false, {}, groups.integer(), whole);
  if (!is_cropped) return;
  View kept = whole;
  kept.layout.shape = out.shape();
  call.builder().store(out, kept);
}

void transposed_convolution(Call& call) {
  ignore(call, call.input(0), call.attribute("output_padding"));
  const Tensor input = call.input(1).tensor();
  const Tensor weight = call.input(2).tensor();
  const MaybeTensor bias = flat(call.input(3)).maybe_tensor();
  const Tensor out = call.output(0).tensor();
  const auto [stride, padding, dilation] = Geometry(call, input);
  require_rank(weight, input.rank());
  require_rank(out, input.rank());
  // The output's shape says how much is added after the last window. Doubles cannot overflow.
  Dims extra;
  for (size_t d = 0; d < stride.size(); ++d) {
    const auto span = [&](const Tensor& tensor, int64_t step) {
      return static_cast<double>(tensor.shape()[d + 2] - 1) * static_cast<double>(step);
    };
    const double rest = span(out, 1) - span(input, stride[d]) - span(weight, dilation[d]) +
                        static_cast<double>(padding[2 * d]) +
                        static_cast<double>(padding[2 * d + 1]);
    extra.push_back(static_cast<int64_t>(std::clamp(rest, 0.0, 0x1p31)));
  }
  of_Convolution(call.builder(), input, weight, bias, stride, padding, dilation, true, extra,
                 call.attribute("groups", 1).integer(), out);
}

// The gradients need only the shape of the tensor that they are of, so the output stands for it.
void convolution_input_gradient(Call& call, const Value& filter, const Value& groups) {
  ignore(call, call.input(0));
  const Tensor gradient = call.input(2).tensor();
  const Geometry geometry(call, gradient);
  const Tensor weight = filter.tensor();
  const Tensor out = call.output(0).tensor();
  of_ConvolutionBackward(call.builder(), gradient, out, weight, geometry.stride, geometry.padding,
                         geometry.dilation, false, {}, groups.integer(), {1, 0, 0}, out, {}, {});
}

void convolution_filter_gradient(Call& call, const Value& grad_filter, const Value& groups) {
  ignore(call, call.input(1));
  const Tensor input = call.input(0).tensor();
  Tensor gradient = call.input(2).tensor();
  const Geometry geometry(call, input);
  const Tensor out = grad_filter.tensor();
  if (const Dims shape = geometry.with_surplus(gradient, input, out); shape != gradient.shape()) {
    require_dtype(gradient, kFloats);
    const View whole = call.builder().empty(gradient.dtype, shape);
    add_constant_pad(call.builder(), whole, gradient, Dims(shape.size(), 0),
                     Scalar::of(0.0).to(gradient.dtype));
    gradient = with_view(gradient, whole);
  }
  of_ConvolutionBackward(call.builder(), gradient, input, out, geometry.stride, geometry.padding,
                         geometry.dilation, false, {}, groups.integer(), {0, 1, 0}, {}, out, {});
}

// [N, C, elements of a window, windows] as [N, C * elements of a window, windows].
Value columns(const Value& tensor) {
  const Dims sizes = tensor.shape();
  if (sizes.size() != 4) return tensor;
  return shaped(tensor, Dims{sizes[0], size_product(sizes[1], sizes[2], tensor.name()), sizes[3]});
}

}  // namespace foothill::aclop
