#include "plan/views.h"

#include <algorithm>
#include <numeric>

#include <algorithm>
#include <utility>

#include "base/axes.h"

namespace foothill {
namespace {

void move_dim(Layout& layout, size_t from, size_t to) {
  for (Dims* dims : {&layout.shape, &layout.strides}) {
    int64_t* first = dims->data();
    if (from < to) std::rotate(first + from, first + from + 1, first + to + 1);
    if (from > to) std::rotate(first + to, first + from, first + from + 1);
  }
}

}  // namespace

View broadcast(View view, const Dims& shape) {
  view.layout.broadcast_to(shape);
  return view;
}

View permuted(const View& view, const Dims& order) {
  View result = view;
  for (size_t d = 0; d < order.size(); ++d) {
    result.layout.shape[d] = view.shape()[order[d]];
    result.layout.strides[d] = view.layout.strides[order[d]];
  }
  return result;
}

View transposed(View view, size_t a, size_t b) {
  std::swap(view.layout.shape[a], view.layout.shape[b]);
  std::swap(view.layout.strides[a], view.layout.strides[b]);
  return view;
}

View with_dim_moved(const View& view, size_t from, size_t to) {
  View result = view;
  move_dim(result.layout, from, to);
  return result;
}

View sliced(View view, size_t dim, int64_t start, int64_t count, int64_t step) {
  int64_t& stride = view.layout.strides[dim];
  if (count > 0) view.offset += start * stride;
  // A step that is never taken may be large enough to overflow.
  stride = count > 1 ? stride * step : 0;
  view.layout.shape[dim] = count;
  return view;
}

View selected(View view, size_t dim, int64_t position) {
  view.layout.shape.extract(dim);
  view.offset += position * view.layout.strides.extract(dim);
  return view;
}

View squeezed(View view) {
  for (size_t d = view.rank(); d-- > 0;) {
    if (view.shape()[d] != 1) continue;
    view.layout.shape.extract(d);
    view.layout.strides.extract(d);
  }
  return view;
}

View unsqueezed(const View& view, size_t dim, int64_t size) {
  View result = view;
  result.layout.shape.push_back(size);
  result.layout.strides.push_back(0);
  move_dim(result.layout, view.rank(), dim);
  return result;
}

View split(const View& view, size_t dim, int64_t outer, int64_t inner) {
  View result = unsqueezed(view, dim, outer);
  result.layout.shape[dim + 1] = inner;
  result.layout.strides[dim] = outer > 1 ? view.layout.strides[dim] * inner : 0;
  return result;
}

std::optional<View> reshaped(const View& view, const Dims& shape) {
  View result = view;
  result.layout = {shape, Dims(shape.size(), 0)};
  if (view.count() == 0) return result;
  Axes runs = axes_of(view.shape(), {&view.layout.strides});
  merge_adjacent(runs);
  // Each new dimension takes its elements from the innermost run that has any left.
  size_t run = 0;
  for (size_t d = shape.size(); d-- > 0;) {
    if (shape[d] == 1) continue;
    Axis& rest = runs[run];
    if (rest.size % shape[d] != 0) return std::nullopt;
    result.layout.strides[d] = rest.strides[0];
    rest.size /= shape[d];
    rest.strides[0] *= shape[d];
    if (rest.size == 1) ++run;
  }
  return result;
}

View broadcast_along(View vector, const Dims& shape, size_t dim) {
  while (vector.rank() + dim < shape.size()) vector = unsqueezed(vector, 1);
  return broadcast(vector, shape);
}

View flipped(const View& view, size_t dim) {
  const int64_t size = view.shape()[dim];
  return sliced(view, dim, size - 1, size, -1);
}

View matrices_transposed(const View& view) {
  return transposed(view, view.rank() - 2, view.rank() - 1);
}

View diagonal_of(View view) {
  const Layout whole = view.layout;
  view.layout = {{*std::ranges::min_element(whole.shape)},
                 {std::accumulate(whole.strides.begin(), whole.strides.end(), int64_t{0})}};
  return view;
}

View complex_parts(const View& view) {
  View parts = unsqueezed(view, view.rank(), 2);
  parts.dtype = view.dtype == DType::kC64 ? DType::kF32 : DType::kF64;
  parts.offset *= 2;
  for (int64_t& stride : parts.layout.strides) stride *= 2;
  parts.layout.strides.back() = 1;
  return parts;
}

View read_back(View view) {
  view.is_read_back = true;
  return view;
}

}  // namespace foothill
