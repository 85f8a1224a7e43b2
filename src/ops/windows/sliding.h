// What operators with windows over the last dimensions share.
#pragma once

#include <algorithm>
#include <utility>

#include "base/arithmetic.h"
#include "ops/common/checks.h"

namespace foothill::ops {

// A number for each of `rank` dimensions. One serves for all, and none means `usual`, if any.
inline Dims per_dimension(const char* argument, const Dims& given, size_t rank, int64_t lowest,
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

// A window that slides over the last dimensions, after the channels and an optional batch.
struct SlidingWindow {
  Dims size;
  Dims stride;
  Dims dilation;
  Dims before;
  Dims after;
  bool overhangs = false;  // ceil_mode: the last window may reach beyond the padding.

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
            "{} has shape {}; dimension {} must not be empty, and with its padding of {} must "
            "hold a window, which spans {}",
            self.name, to_string(self.shape()), d, before[i] + after[i], extent);
      }
      const int64_t last = room / stride[i];
      shape[d] = overhangs && last * stride[i] >= shape[d] + before[i] ? last : last + 1;
    }
    return shape;
  }

  // The same, by the stricter rules of pooling.
  Dims pooled_shape(const Tensor& self, const char* padding_name) const {
    require_dtype(self, kFloats);
    for (size_t i = 0; i < rank(); ++i) {
      const int64_t padding = std::max(before[i], after[i]);
      if (padding <= size[i] / 2) continue;
      refuse("{} holds {}; it must be at most half the kernel's size, which is {}", padding_name,
             padding, size[i]);
    }
    return windows_over(self);
  }
};

// As [N, C, D, H, W].
inline View as_volumes(View view, size_t rank) {
  if (view.rank() == rank + 1) view = unsqueezed(view, 0);
  return rank == 2 ? unsqueezed(view, 2) : view;
}

inline Window::Numbers for_volumes(const Dims& numbers, int32_t missing) {
  Window::Numbers result{missing, missing, missing};
  std::copy_backward(numbers.begin(), numbers.end(), result.end());
  return result;
}

inline Step& add_pool(PlanBuilder builder, Pool::Kind kind, int64_t divisor,
                      const SlidingWindow& sliding, const View& out, const View& source) {
  const Window window{for_volumes(sliding.stride, 1), for_volumes(sliding.before, 0),
                      for_volumes(sliding.dilation, 1)};
  return builder.add(Pool{kind, for_volumes(sliding.size, 1), window, divisor},
                     as_volumes(out, sliding.rank()), as_volumes(source, sliding.rank()));
}

// Self's shape, with `sizes` for its last dimensions. It has channels, and perhaps a batch.
inline Dims resized_shape(const Tensor& self, const Dims& sizes, size_t rank) {
  require_rank(self, rank + 1, rank + 2);
  if (sizes.size() != rank) refuse("outputSize has {} values; it must have {}", sizes.size(), rank);
  Dims shape = self.shape();
  for (size_t i = 0; i < rank; ++i) {
    if (sizes[i] < 0 || sizes[i] > INT32_MAX)
      refuse("outputSize holds {}; each must be in [0, 2^31)", sizes[i]);
    if (std::exchange(shape[self.rank() - rank + i], sizes[i]) == 0) {
      refuse("{} has shape {}; only its batch and channels may be empty", self.name,
             to_string(self.shape()));
    }
  }
  return shape;
}

inline Dims last_sizes(const View& view, size_t rank) {
  return view.layout.dimensions(view.rank() - rank, view.rank()).shape;
}

// For a gradient whose operator takes `self` only for its shape.
inline void require_gradient_of(const Tensor& self, const Tensor& gradient, const Tensor& out) {
  require_dtype(self, kFloats);
  require_same_dtype(gradient, self);
  require_like(out, self);
}

}  // namespace foothill::ops
