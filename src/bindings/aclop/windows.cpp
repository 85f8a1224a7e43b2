// Convolutions and pooling.
#include "bindings/aclop/types.h"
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
  of_Convolution(call.builder(), input, weight, bias, geometry.stride, geometry.padding,
                 geometry.dilation, false, {}, groups.integer(), call.output(0).tensor());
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
  const Tensor gradient = call.input(2).tensor();
  const Geometry geometry(call, input);
  const Tensor out = grad_filter.tensor();
  of_ConvolutionBackward(call.builder(), gradient, input, out, geometry.stride, geometry.padding,
                         geometry.dilation, false, {}, groups.integer(), {0, 1, 0}, {}, out, {});
}

// The forward pass's mask has an encoding of the NPU's own, so the maxima are found again.
void max_pool_gradient(Call& call, const Value& gradient, const Value& kernel, const Value& stride,
                       const Value& padding, const Value& dilation) {
  const Tensor self = call.input(0).tensor();
  const Tensor grad_out = gradient.tensor();
  const PlanBuilder builder = call.builder();
  const Tensor maxima = with_view(grad_out, builder.empty(self.dtype, grad_out.shape()));
  const Tensor indices = with_view(grad_out, builder.empty(DType::kI64, grad_out.shape()));
  const bool rounds_up = call.attribute("ceil_mode", 0).flag();
  of_MaxPool2dWithIndices(builder, self, kernel.integers(), stride.integers(), padding.integers(),
                          dilation.integers(), rounds_up, maxima, indices);
  of_MaxPool2dWithIndicesBackward(builder, grad_out, self, indices, kernel.integers(),
                                  stride.integers(), padding.integers(), dilation.integers(),
                                  rounds_up, shaped(call.output(0), self.shape()).tensor());
}

}  // namespace foothill::aclop
