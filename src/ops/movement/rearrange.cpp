// Cat, Stack, Repeat, Permute, Slice, Flip, Roll and ChannelShuffle.
#include <algorithm>

#include "base/arithmetic.h"
#include "ops/common/pieces.h"
#include "ops/movement/planners.h"

namespace foothill::ops {
namespace {

void require_joinable(const Tensors& tensors, const Tensor& out) {
  if (tensors.empty()) refuse("tensors is empty; it must hold at least 1 tensor");
  for (const Tensor& tensor : tensors) {
    require_dtype(tensor, kElementTypes);
    require_castable(tensor.dtype, out);
  }
}

// PyTorch's cat skips a tensor of shape [0], whatever the rank of the others.
bool is_left_out(const Tensor& tensor) { return tensor.rank() == 1 && tensor.shape()[0] == 0; }

size_t wrap_listed_dim(int64_t dim, const Tensor& tensor) {
  const auto rank = std::max<int64_t>(std::ssize(tensor.shape()), 1);
  if (dim < -rank || dim >= rank) {
    refuse("dims holds {}; for {} of rank {} each must be in [{}, {})", dim, tensor.name,
           tensor.rank(), -rank, rank);
  }
  return dim < 0 ? dim + rank : dim;
}

Dims distinct_dims(const Dims& dims, const Tensor& tensor) {
  Dims wrapped;
  for (const int64_t dim : dims) {
    const auto d = static_cast<int64_t>(wrap_listed_dim(dim, tensor));
    if (std::find(wrapped.begin(), wrapped.end(), d) != wrapped.end()) {
      refuse("dims names dimension {} twice; it must name each at most once", d);
    }
    wrapped.push_back(d);
  }
  return wrapped;
}

// `shifts` has one for each dimension, of less than its size in magnitude.
void add_roll(PlanBuilder builder, const View& target, const View& source, const Dims& shifts) {
  SmallVector<Cut, kUsualMaxRank> cuts;
  for (size_t d = 0; d < source.rank(); ++d) {
    const int64_t size = source.shape()[d];
    const int64_t shift = (shifts[d] + size) % size;
    if (shift != 0) cuts.push_back({d, {{size - shift, shift, 1}, {0, size - shift, 1}}});
  }
  add_pieces(builder, target, source, {cuts.data(), cuts.size()});
}

void add_flat_roll(PlanBuilder builder, const View& out, const View& x, int64_t shift) {
  const View source = builder.flatten(x);
  builder.write_reshaped(out, source.shape(), [&](const View& target) {
    add_roll(builder, target, source, {shift % x.count()});
  });
}

View python_slice(const View& view, size_t dim, int64_t start, int64_t end, int64_t step) {
  const int64_t size = view.shape()[dim];
  const auto within = [&](int64_t bound) {
    return std::clamp<int64_t>(bound < 0 ? bound + size : bound, 0, size);
  };
  return sliced(view, dim, within(start), ceil_div(within(end) - within(start), step), step);
}

}  // namespace

void plan_cat(PlanBuilder builder, const Tensors& tensors, int64_t dim, const Tensor& out) {
  require_joinable(tensors, out);
  const auto model = std::find_if_not(tensors.begin(), tensors.end(), is_left_out);
  if (model == tensors.end()) return require_shape(out, {0}, "the joined shape");
  require_rank(*model, 1, kUsualMaxRank);
  const size_t along = wrap_dim(dim, *model);
  Dims shape = model->shape();
  int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    if (is_left_out(tensor)) continue;
    if (tensor.rank() == shape.size()) shape[along] = tensor.shape()[along];
    if (tensor.shape() != shape) {
      refuse("tensors[{}] has shape {}; but for dimension {} it must have tensors[{}]'s, {}",
             &tensor - tensors.data(), to_string(tensor.shape()), along, model - tensors.begin(),
             to_string(model->shape()));
    }
    if (__builtin_add_overflow(total, shape[along], &total)) {
      refuse("tensors have more than 2^63 slices along dimension {}; out must hold them", along);
    }
  }
  shape[along] = total;
  require_shape(out, shape, "the joined shape");
  Step& step = builder.add(Concatenate{along}, out);
  step.inputs.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    if (tensor.count() > 0) step.inputs.push_back(tensor);
  }
}

void plan_stack(PlanBuilder builder, const Tensors& tensors, int64_t dim, const Tensor& out) {
  require_joinable(tensors, out);
  const Tensor& model = tensors[0];
  for (const Tensor& tensor : tensors) {
    if (tensor.shape() == model.shape()) continue;
    refuse("tensors[{}] has shape {}; it must have tensors[0]'s, {}", &tensor - tensors.data(),
           to_string(tensor.shape()), to_string(model.shape()));
  }
  require_rank(out, model.rank() + 1);
  const size_t along = wrap_dim(dim, out);
  require_shape(out, unsqueezed(model, along, std::ssize(tensors)).shape(), "the stacked shape");
  Step& step = builder.add(Concatenate{along}, out);
  step.inputs.reserve(tensors.size());
  for (const Tensor& tensor : tensors) step.inputs.push_back(unsqueezed(tensor, along));
}

void plan_repeat(PlanBuilder builder, const Tensor& self, const Dims& repeats, const Tensor& out) {
  require_movable(self, out);
  if (repeats.size() < self.rank() || repeats.size() > kUsualMaxRank) {
    refuse("repeats has {} values; for self of rank {} it must have {} to {}", repeats.size(),
           self.rank(), self.rank(), kUsualMaxRank);
  }
  View source = self;
  while (source.rank() < repeats.size()) source = unsqueezed(source, 0);
  Dims shape = source.shape();
  for (size_t d = 0; d < shape.size(); ++d) {
    if (repeats[d] < 0) refuse("repeats is {}; each must be at least 0", to_string(repeats));
    shape[d] = size_product(shape[d], repeats[d], "repeats");
  }
  require_shape(out, shape, "self's shape times repeats");
  if (out.count() == 0) return;
  View target = out;
  for (size_t d = shape.size(); d-- > 0;) repeat_whole(target, source, d, repeats[d]);
  builder.add(Copy{}, target, source);
}

void plan_permute(PlanBuilder builder, const Tensor& self, const Dims& dims, const Tensor& out) {
  require_movable(self, out);
  if (dims.size() != self.rank()) {
    refuse("dims has {} values; it must have as many as self has dimensions, {}", dims.size(),
           self.rank());
  }
  const View source = permuted(self, distinct_dims(dims, self));
  require_shape(out, source.shape(), "self's shape in the order of dims");
  builder.store(out, source);
}

void plan_slice(PlanBuilder builder, const Tensor& self, int64_t dim, int64_t start, int64_t end,
                int64_t step, const Tensor& out) {
  require_movable(self, out);
  const size_t along = wrap_dim(dim, self);
  if (step < 1) refuse("step is {}; it must be at least 1", step);
  const View source = python_slice(self, along, start, end, step);
  require_shape(out, source.shape(), "the slice's shape");
  builder.store(out, source);
}

void plan_flip(PlanBuilder builder, const Tensor& self, const Dims& dims, const Tensor& out) {
  require_movable(self, out);
  require_same_shape(out, self);
  View source = self;
  for (const int64_t d : distinct_dims(dims, self)) {
    if (self.rank() > 0) source = sliced(source, d, self.shape()[d] - 1, self.shape()[d], -1);
  }
  builder.store(out, source);
}

void plan_roll(PlanBuilder builder, const Tensor& x, const Dims& shifts, const Dims& dims,
               const Tensor& out) {
  require_movable(x, out);
  require_same_shape(out, x);
  if (shifts.size() != std::max<size_t>(dims.size(), 1)) {
    refuse(
        "shifts has {} values and dims has {}; there must be one for each of dims, or 1 for none",
        shifts.size(), dims.size());
  }
  Dims totals(x.rank(), 0);
  for (size_t i = 0; i < dims.size(); ++i) {
    const size_t d = wrap_listed_dim(dims[i], x);
    if (x.count() > 1) totals[d] = (totals[d] + shifts[i] % x.shape()[d]) % x.shape()[d];
  }
  if (x.count() == 0) return;
  dims.empty() ? add_flat_roll(builder, out, x, shifts[0]) : add_roll(builder, out, x, totals);
}

void plan_channel_shuffle(PlanBuilder builder, const Tensor& self, int64_t groups,
                          const Tensor& out) {
  require_movable(self, out);
  require_rank(self, 3, kUsualMaxRank);
  require_same_shape(out, self);
  const int64_t channels = self.shape()[1];
  if (groups < 1 || channels % groups != 0) {
    refuse("groups is {}; it must be a positive divisor of self's channels, {}", groups, channels);
  }
  if (self.count() == 0) return;
  builder.add(Copy{}, split(out, 1, channels / groups, groups),
              transposed(split(self, 1, groups, channels / groups), 1, 2));
}

void plan_slice_along_axes(PlanBuilder builder, const Tensor& self, const Dims& starts,
                           const Dims& ends, const Dims& axes, const Dims& steps,
                           const Tensor& out) {
  require_movable(self, out);
  if (starts.size() != axes.size() || ends.size() != axes.size() || steps.size() != axes.size()) {
    refuse("starts, ends, axes and steps have {}, {}, {} and {} values; they must have as many",
           starts.size(), ends.size(), axes.size(), steps.size());
  }
  View source = self;
  uint64_t seen = 0;
  const auto rank = static_cast<int64_t>(self.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t along = axes[i] < 0 ? axes[i] + rank : axes[i];
    if (along < 0 || along >= rank || (seen >> along & 1) != 0) {
      refuse("axes is {}; it must name different dimensions of self, of rank {}", to_string(axes),
             rank);
    }
    seen |= uint64_t{1} << along;
    if (steps[i] < 1) refuse("steps holds {}; each must be at least 1", steps[i]);
    source = python_slice(source, along, starts[i], ends[i], steps[i]);
  }
  require_shape(out, source.shape(), "the slice's shape");
  builder.store(out, source);
}

void plan_expand(PlanBuilder builder, const Tensor& self, const Dims& size, const Tensor& out) {
  require_movable(self, out);
  Dims shape = size;
  for (size_t back = 1; back <= std::min(shape.size(), self.rank()); ++back) {
    int64_t& length = shape[shape.size() - back];
    if (length == -1) length = self.shape()[self.rank() - back];
  }
  require_shape(out, shape, "size");
  builder.store(out, broadcast_input(self, shape, "size"));
}

void plan_flatten(PlanBuilder builder, const Tensor& self, int64_t axis, const Tensor& out) {
  require_movable(self, out);
  const auto rank = static_cast<int64_t>(self.rank());
  if (axis < -rank || axis > rank) {
    refuse("axis is {}; for self of rank {} it must be in [{}, {}]", axis, rank, -rank, rank);
  }
  const std::span<const int64_t> sizes(self.shape());
  const size_t cut = axis < 0 ? axis + rank : axis;
  require_shape(out,
                {checked_count(Dims(sizes.first(cut)), self.name),
                 checked_count(Dims(sizes.subspan(cut)), self.name)},
                "the products of self's sizes before axis and from it on");
  builder.write_reshaped(out, self.shape(),
                         [&](const View& target) { builder.store(target, self); });
}

}  // namespace foothill::ops
