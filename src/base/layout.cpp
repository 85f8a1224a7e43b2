#include "base/layout.h"

#include <algorithm>

namespace foothill {

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (const int64_t value : dims) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(value);
  }
  return text + ']';
}

Dims coordinates_of(int64_t position, const Dims& shape) {
  Dims coordinates(shape.size(), 0);
  for (size_t d = shape.size(); d-- > 0;) {
    coordinates[d] = position % shape[d];
    position /= shape[d];
  }
  return coordinates;
}

std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims result = a.size() < b.size() ? b : a;
  const size_t lead = result.size() - shorter.size();
  for (size_t d = 0; d < shorter.size(); ++d) {
    int64_t& size = result[lead + d];
    if (size == 1) size = shorter[d];
    if (size != shorter[d] && shorter[d] != 1) return std::nullopt;
  }
  return result;
}

Layout Layout::row_major(const Dims& shape) {
  Layout layout{shape, shape};
  int64_t stride = 1;
  for (size_t d = shape.size(); d-- > 0;) {
    layout.strides[d] = stride;
    stride *= std::max<int64_t>(shape[d], 1);
  }
  return layout;
}

Range Layout::reach() const {
  if (count() == 0) return {};
  Range range{0, 1};
  for (size_t d = 0; d < rank(); ++d) {
    (strides[d] < 0 ? range.begin : range.end) += (shape[d] - 1) * strides[d];
  }
  return range;
}

Layout Layout::dimensions(size_t begin, size_t end) const {
  return {Dims(std::span(shape.begin() + begin, end - begin)),
          Dims(std::span(strides.begin() + begin, end - begin))};
}

void Layout::broadcast_to(const Dims& target) {
  if (shape == target) return;
  const size_t lead = target.size() - rank();
  strides.resize(target.size());
  for (size_t d = target.size(); d-- > 0;) {
    strides[d] = d >= lead && shape[d - lead] != 1 ? strides[d - lead] : 0;
  }
  shape = target;
}

}  // namespace foothill
