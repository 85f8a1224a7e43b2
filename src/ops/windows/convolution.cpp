#include <algorithm>

#include "aclnnop/aclnn_convolution.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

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

void convolve(Plan& plan, const Tensor& input, const Tensor& weight,
              const std::optional<Tensor>& bias, const Dims& stride, const Dims& padding,
              const Dims& dilation, bool is_transposed, const Dims& output_padding, int64_t groups,
              const Tensor& out) {
  for (const Tensor* tensor : {&input, &weight, &out}) require_dtype(*tensor, kFloats);
  if (bias) require_dtype(*bias, kFloats);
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
  if (bias) require_shape(*bias, {shape[1]}, "one element for each channel of out");
  require_shape(out, shape, "the convolution's shape");

  Step& step = plan.add(Convolution{window, groups, is_transposed}, with_three_spatial_dims(out),
                        with_three_spatial_dims(input), with_three_spatial_dims(weight));
  if (bias) step.inputs.push_back(*bias);
}

}  // namespace

// cubeMathType only permits a lower precision.
aclnnStatus aclnnConvolutionGetWorkspaceSize(const aclTensor* input, const aclTensor* weight,
                                             const aclTensor* biasOptional,
                                             const aclIntArray* stride, const aclIntArray* padding,
                                             const aclIntArray* dilation, bool transposed,
                                             const aclIntArray* outputPadding, int64_t groups,
                                             aclTensor* out, int8_t /*cubeMathType*/,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnConvolution", convolve, {workspaceSize, executor}, In{"input", input},
                 In{"weight", weight}, Optional{In{"biasOptional", biasOptional}},
                 IntsIn{"stride", stride}, IntsIn{"padding", padding}, IntsIn{"dilation", dilation},
                 transposed, IntsIn{"outputPadding", outputPadding}, groups, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnConvolution)
