// Operators that slide a window over each channel, and reduce it or lay it out.
#include <algorithm>

#include "aclnnop/aclnn_avgpool2d.h"
#include "aclnnop/aclnn_avgpool3d.h"
#include "aclnnop/aclnn_im2col.h"
#include "aclnnop/aclnn_max_pool.h"
#include "ops/common/operator.h"
#include "ops/movement/assembly.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

// A number for each of `rank` dimensions. One serves for all, and none means `usual`, if any.
Dims per_dimension(const char* argument, const Dims& given, size_t rank, int64_t lowest,
                   const Dims& usual = {}) {
  if (given.empty() && !usual.empty()) return usual;
  if (given.size() != 1 && given.size() != rank) {
    refuse("{} has {} values; it must have 1 or {}", argument, given.size(), rank);
  }
  for (const int64_t value : given) {
    if (value >= lowest && value <= INT32_MAX) continue;
    refuse("{} holds {}; each must be in [{}, 2^31)", argument, value, lowest);
  }
  return given.size() == rank ? given : Dims(rank, given[0]);
}

// Of the last dimensions of a tensor that has channels and perhaps a batch before them.
struct Sliding {
  Dims size;
  Dims stride;
  Dims dilation;
  Dims before;
  Dims after;
  bool overhangs = false;  // Whether the last window may reach beyond the padding.

  size_t rank() const { return size.size(); }

  // Self's shape, with the number of windows along each of those dimensions.
  Dims windows_over(const Tensor& self) const {
    require_rank(self, rank() + 1, rank() + 2);
    Dims shape = self.shape();
    for (size_t i = 0; i < rank(); ++i) {
      const size_t d = self.rank() - rank() + i;
      const int64_t extent = (size[i] - 1) * dilation[i] + 1;
      const int64_t room =
          shape[d] + before[i] + after[i] - extent + (overhangs ? stride[i] - 1 : 0);
      if (shape[d] == 0 || room < 0) {
        refuse(
            "self has shape {}; dimension {} must not be empty, and with its padding of {} must "
            "hold a window, which spans {}",
            to_string(self.shape()), d, before[i] + after[i], extent);
      }
      const int64_t last = room / stride[i];
      shape[d] = overhangs && last * stride[i] >= shape[d] + before[i] ? last : last + 1;
    }
    return shape;
  }
};

// As [N, C, D, H, W].
View as_volumes(View view, size_t rank) {
  if (view.rank() == rank + 1) view = unsqueezed(view, 0);
  return rank == 2 ? unsqueezed(view, 2) : view;
}

Window::Numbers for_volumes(const Dims& numbers, int32_t missing) {
  Window::Numbers result{missing, missing, missing};
  std::copy_backward(numbers.begin(), numbers.end(), result.end());
  return result;
}

void add_pool(Plan& plan, Pool::Kind kind, int64_t divisor, const Sliding& sliding,
              const char* padding_name, const Tensor& self, const Tensor& out) {
  require_dtype(self, kFloats);
  require_same_dtype(out, self);
  for (size_t i = 0; i < sliding.rank(); ++i) {
    const int64_t padding = std::max(sliding.before[i], sliding.after[i]);
    if (padding <= sliding.size[i] / 2) continue;
    refuse("{} holds {}; it must be at most half the kernel's size, which is {}", padding_name,
           padding, sliding.size[i]);
  }
  require_shape(out, sliding.windows_over(self), "the pooled shape");
  const Window window{for_volumes(sliding.stride, 1), for_volumes(sliding.before, 0),
                      for_volumes(sliding.dilation, 1)};
  plan.add(Pool{kind, for_volumes(sliding.size, 1), window, divisor},
           as_volumes(out, sliding.rank()), as_volumes(self, sliding.rank()));
}

void average_pool(size_t rank, Plan& plan, const Tensor& self, const Dims& kernel,
                  const Dims& strides, const Dims& paddings, bool ceil_mode, bool counts_padding,
                  int64_t divisor, const Tensor& out) {
  const Dims size = per_dimension("kernelSize", kernel, rank, 1);
  const Dims stride = per_dimension("strides", strides, rank, 1, size);
  const Dims padding = per_dimension("paddings", paddings, rank, 0, Dims(rank, 0));
  add_pool(plan, counts_padding ? Pool::Kind::kMeanWithPadding : Pool::Kind::kMean, divisor,
           {size, stride, Dims(rank, 1), padding, padding, ceil_mode}, "paddings", self, out);
}

void average_pool_2d(Plan& plan, const Tensor& self, const Dims& kernel, const Dims& strides,
                     const Dims& paddings, bool ceil_mode, bool counts_padding, int64_t divisor,
                     int8_t /*cube_math_type*/, const Tensor& out) {
  average_pool(2, plan, self, kernel, strides, paddings, ceil_mode, counts_padding, divisor, out);
}

void average_pool_3d(Plan& plan, const Tensor& self, const Dims& kernel, const Dims& strides,
                     const Dims& paddings, bool ceil_mode, bool counts_padding, int64_t divisor,
                     const Tensor& out) {
  average_pool(3, plan, self, kernel, strides, paddings, ceil_mode, counts_padding, divisor, out);
}

void max_pool(Plan& plan, const Tensor& self, const Dims& kernel, const Dims& strides,
              int64_t auto_pad, const Dims& pads, const Dims& dilations, int64_t ceil_mode,
              const Tensor& out) {
  if (auto_pad != 0) refuse("autoPad is {}; it must be 0, with the padding in pads", auto_pad);
  if (pads.size() == 3 || pads.size() > 4) {
    refuse("pads has {} values; it must have 0, 1, 2 or 4", pads.size());
  }
  const Dims size = per_dimension("kernelShape", kernel, 2, 1);
  const Dims stride = per_dimension("strides", strides, 2, 1, size);
  const Dims dilation = per_dimension("dilations", dilations, 2, 1, {1, 1});
  const Dims sides = per_dimension("pads", pads, pads.size() == 4 ? 4 : 2, 0, {0, 0});
  const Dims after{sides[sides.size() - 2], sides.back()};
  add_pool(plan, Pool::Kind::kMax, 0,
           {size, stride, dilation, {sides[0], sides[1]}, after, ceil_mode != 0}, "pads", self,
           out);
}

View zero_padded(Plan& plan, const Tensor& self, const Dims& padding) {
  if (padding == Dims{0, 0}) return self;
  Dims before(self.rank() - 2, 0);
  before.append(padding);
  Dims shape = self.shape();
  int64_t bytes = size_of(self.dtype);
  for (size_t d = 0; d < shape.size(); ++d) {
    shape[d] += 2 * before[d];
    bytes = size_product(bytes, shape[d], "padding");
  }
  View padded = plan.temporary(self.dtype, shape);
  add_constant_pad(plan, padded, self, before, Scalar().to(self.dtype));
  return padded;
}

void im2col(Plan& plan, const Tensor& self, const Dims& kernel, const Dims& dilations,
            const Dims& paddings, const Dims& strides, const Tensor& out) {
  require_movable(self, out);
  const Dims size = per_dimension("kernelSize", kernel, 2, 1);
  const Dims dilation = per_dimension("dilation", dilations, 2, 1);
  const Dims padding = per_dimension("padding", paddings, 2, 0);
  const Dims stride = per_dimension("stride", strides, 2, 1);
  Dims shape = Sliding{size, stride, dilation, padding, padding}.windows_over(self);
  const size_t channels = self.rank() - 3;
  const Dims windows{shape[channels + 1], shape[channels + 2]};
  shape.resize(channels + 2);
  shape[channels] = size_product(shape[channels], size[0] * size[1], "kernelSize");
  shape.back() = size_product(windows[0], windows[1], "padding");
  require_shape(out, shape, "a column for each window");
  if (out.count() == 0) return;

  // The source as [..., kernel's rows, kernel's columns, windows' rows, windows' columns].
  const View padded = zero_padded(plan, self, padding);
  View source = padded;
  source.layout = padded.layout.dimensions(0, channels + 1);
  for (const bool within_window : {true, false}) {
    for (size_t i = 0; i < 2; ++i) {
      const int64_t count = within_window ? size[i] : windows[i];
      const int64_t step = within_window ? dilation[i] : stride[i];
      source.layout.shape.push_back(count);
      source.layout.strides.push_back(count > 1 ? step * padded.layout.strides[channels + 1 + i]
                                                : 0);
    }
  }
  plan.add(Copy{}, reshaped(out, source.shape()).value(), source);
}

}  // namespace

aclnnStatus aclnnAvgPool2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelSize,
                                           const aclIntArray* strides, const aclIntArray* paddings,
                                           bool ceilMode, bool countIncludePad,
                                           int64_t divisorOverride, int8_t cubeMathType,
                                           aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnAvgPool2d", average_pool_2d, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"kernelSize", kernelSize}, IntsIn{"strides", strides},
                 IntsIn{"paddings", paddings}, ceilMode, countIncludePad, divisorOverride,
                 cubeMathType, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAvgPool2d)

aclnnStatus aclnnAvgPool3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelSize,
                                           const aclIntArray* strides, const aclIntArray* paddings,
                                           bool ceilMode, bool countIncludePad,
                                           int64_t divisorOverride, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAvgPool3d", average_pool_3d, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"kernelSize", kernelSize}, IntsIn{"strides", strides},
                 IntsIn{"paddings", paddings}, ceilMode, countIncludePad, divisorOverride,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAvgPool3d)

aclnnStatus aclnnMaxPoolGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelShape,
                                         const aclIntArray* strides, int64_t autoPad,
                                         const aclIntArray* pads, const aclIntArray* dilations,
                                         int64_t ceilMode, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnMaxPool", max_pool, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"kernelShape", kernelShape}, IntsIn{"strides", strides}, autoPad,
                 IntsIn{"pads", pads}, IntsIn{"dilations", dilations}, ceilMode, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMaxPool)

aclnnStatus aclnnIm2colGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelSize,
                                        const aclIntArray* dilation, const aclIntArray* padding,
                                        const aclIntArray* stride, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnIm2col", im2col, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"kernelSize", kernelSize}, IntsIn{"dilation", dilation},
                 IntsIn{"padding", padding}, IntsIn{"stride", stride}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIm2col)
