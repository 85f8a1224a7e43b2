// NumPy's basic indexing, in TensorFlow's encoding.
#include <algorithm>
#include <bit>

#include "ops/movement/planners.h"

namespace foothill::ops {
namespace {

constexpr size_t kMostEntries = 32;

bool has_bit(int64_t mask, size_t i) { return ((static_cast<uint64_t>(mask) >> i) & 1U) != 0; }

// Python's start:stop:step, where either bound may be left out.
View python_slice(const View& view, size_t dim, std::optional<int64_t> start,
                  std::optional<int64_t> stop, int64_t step) {
  const int64_t size = view.shape()[dim];
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + size;
  const auto within = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, highest);
  };
  const int64_t first = start ? within(*start) : (step > 0 ? lowest : highest);
  const int64_t last = stop ? within(*stop) : (step > 0 ? highest : lowest);
  const bool is_empty = step > 0 ? last <= first : last >= first;
  const int64_t count = is_empty ? 0 : (last - first + (step > 0 ? -1 : 1)) / step + 1;
  return sliced(view, dim, first, count, step);
}

View element_at(const View& view, size_t dim, int64_t position, int64_t step) {
  const int64_t size = view.shape()[dim];
  if (step < 0) refuse("strides holds {} where shrinkAxisMask is set; it must be positive", step);
  if (position < -size || position >= size) {
    refuse("begin holds {} where shrinkAxisMask is set; it must be in [{}, {})", position, -size,
           size);
  }
  return selected(view, dim, position < 0 ? position + size : position);
}

// How many dimensions no entry names. An ellipsis stands for those, and else they come last.
size_t unnamed_dims(const SliceMasks& masks, const Tensor& self, size_t entries) {
  if (std::popcount(static_cast<uint64_t>(masks.ellipsis)) > 1) {
    refuse("ellipsisMask is {}; it must have at most one bit set", masks.ellipsis);
  }
  size_t named = 0;
  for (size_t i = 0; i < entries; ++i) {
    if (!has_bit(masks.ellipsis, i) && !has_bit(masks.new_axis, i)) ++named;
  }
  if (named > self.rank()) {
    refuse("begin names {} dimensions; it must name at most the {} of self", named, self.rank());
  }
  return self.rank() - named;
}

}  // namespace

void plan_strided_slice(PlanBuilder builder, const SliceMasks& masks, const Tensor& self,
                        const Dims& begin, const Dims& end, const Dims& strides,
                        const Tensor& out) {
  require_movable(self, out);
  if (end.size() != begin.size() || strides.size() != begin.size() || begin.size() > kMostEntries) {
    refuse(
        "begin, end and strides have {}, {} and {} values; they must have equally many, at most {}",
        begin.size(), end.size(), strides.size(), kMostEntries);
  }
  const size_t unnamed = unnamed_dims(masks, self, begin.size());
  View source = self;
  size_t dim = 0;
  for (size_t i = 0; i < begin.size(); ++i) {
    if (has_bit(masks.ellipsis, i)) {
      dim += unnamed;
    } else if (has_bit(masks.new_axis, i)) {
      source = unsqueezed(source, dim++);
    } else if (strides[i] == 0) {
      refuse("strides is {}; a stride must not be 0", to_string(strides));
    } else if (has_bit(masks.shrink_axis, i)) {
      source = element_at(source, dim, begin[i], strides[i]);
    } else {
      const auto unless_masked = [i](int64_t mask, const Dims& bounds) {
        return has_bit(mask, i) ? std::nullopt : std::optional(bounds[i]);
      };
      source = python_slice(source, dim++, unless_masked(masks.begin, begin),
                            unless_masked(masks.end, end), strides[i]);
    }
  }
  require_shape(out, source.shape(), "the slice's shape");
  builder.store(out, source);
}

}  // namespace foothill::ops
