// Max pooling.
#include "bindings/aclop/types.h"
#include "planned.h"

namespace foothill::aclop {

using namespace ops;
using namespace ops::planned;

namespace {

struct Windows {
  static Windows of_images(Call& call, const char* dilation) {
    const auto pair = [&](const char* name) { return middle(call.attribute(name)).integers(); };
    return {pair("ksize"), pair("strides"), pair("pads"), pair(dilation),
            call.attribute("ceil_mode", 0).flag()};
  }

  // A larger padding after a dimension stands for ceil_mode, which the gradient is not given.
  static Windows of_volumes(Call& call) {
    expect(call, call.attribute("padding"), "CALCULATED");
    expect(call, call.attribute("data_format"), "NCDHW");
    Windows windows{spatial(call.attribute("ksize")).integers(),
                    spatial(call.attribute("strides")).integers(),
                    {},
                    spatial(call.attribute("dilation", Dims(5, 1))).integers(),
                    call.attribute("ceil_mode", 0).flag()};
    const Dims pads = call.attribute("pads").integers();
    if (pads.size() != 6) refuse("pads is {}; it must have 6 numbers", to_string(pads));
    for (size_t i = 0; i < pads.size(); i += 2) {
      windows.padding.push_back(pads[i]);
      windows.rounds_up |= pads[i + 1] > pads[i];
    }
    return windows;
  }

  // Returns the positions of the maxima.
  Tensor add_maxima(PlanBuilder builder, const Tensor& self, const Tensor& out) const {
    Tensor indices = with_view(out, builder.empty(DType::kI64, out.shape()));
    (kernel.size() == 2 ? of_MaxPool2dWithIndices : of_MaxPool3dWithArgmax)(
        builder, self, kernel, stride, padding, dilation, rounds_up, out, indices);
    return indices;
  }

  Dims kernel;
  Dims stride;
  Dims padding;
  Dims dilation;
  bool rounds_up;
};

Windows windows_of(Call& call, int rank, const char* dilation) {
  return rank == 2 ? Windows::of_images(call, dilation) : Windows::of_volumes(call);
}

// torch-npu leaves a batch of one out of some tensors of a call, and not out of others.
Tensor batched(const Value& tensor, int rank) {
  const Dims given = tensor.shape();
  if (std::ssize(given) != rank + 1) return tensor.tensor();
  Dims sizes{1};
  sizes.append(given);
  return shaped(tensor, sizes).tensor();
}

}  // namespace

void max_pool(Call& call, int rank) {
  const Tensor self = batched(call.input(0), rank);
  const Tensor out = batched(call.output(0), rank);
  windows_of(call, rank, "dilation").add_maxima(call.builder(), self, out);
}

// The forward pass's mask has an encoding of the NPU's own, so the maxima are found again.
void max_pool_gradient(Call& call, int rank, const Value& gradient) {
  const Tensor self = batched(call.input(0), rank);
  const Tensor grad_out = batched(gradient, rank);
  const PlanBuilder builder = call.builder();
  const Windows windows = windows_of(call, rank, "dilations");
  const Tensor indices = windows.add_maxima(
      builder, self, with_view(grad_out, builder.empty(self.dtype, grad_out.shape())));
  (rank == 2 ? of_MaxPool2dWithIndicesBackward : of_MaxPool3dWithArgmaxBackward)(
      builder, grad_out, self, indices, windows.kernel, windows.stride, windows.padding,
      windows.dilation, windows.rounds_up, shaped(call.output(0), self.shape()).tensor());
}

}  // namespace foothill::aclop
