#include "base/overlap.h"

#include <cstdlib>

namespace foothill {
namespace {

// The bytes that a view spans if its strides that are multiples of `period` count for nothing.
// With a period of 0, all that it spans.
inline Range bytes_within_period(const Footprint& view, int64_t period) {
  const auto address = static_cast<int64_t>(view.address);
  Range bytes{address, address + view.element_size};
  for (size_t d = 0; d < view.layout.rank(); ++d) {
    if (view.layout.shape[d] == 1) continue;
    const int64_t stride = view.layout.strides[d] * view.element_size;
    if (period != 0 && stride % period == 0) continue;
    (stride < 0 ? bytes.begin : bytes.end) += (view.layout.shape[d] - 1) * stride;
  }
  return bytes;
}

// Different columns of one matrix, say, keep to different parts of each row.
bool interleaved_by_a_stride_of(const Footprint& a, const Footprint& b) {
  for (size_t d = 0; d < a.layout.rank(); ++d) {
    if (a.layout.shape[d] == 1 || a.layout.strides[d] == 0) continue;
    const int64_t period = std::abs(a.layout.strides[d]) * a.element_size;
    const Range first = bytes_within_period(a, period);
    const Range second = bytes_within_period(b, period);
    const int64_t gap = ((second.begin - first.begin) % period + period) % period;
    if (gap >= first.size() && second.size() <= period - gap) return true;
  }
  return false;
}

}  // namespace

bool may_overlap_itself(const Layout& layout) {
  if (layout.is_row_major() || layout.count() == 0) return false;
  // There is no overlap if each stride steps over all that the smaller ones span.
  for (size_t d = 0; d < layout.rank(); ++d) {
    if (layout.shape[d] == 1) continue;
    const int64_t stride = std::abs(layout.strides[d]);
    int64_t spanned = 0;
    for (size_t other = 0; other < layout.rank(); ++other) {
      if (other == d || layout.shape[other] == 1) continue;
      const int64_t other_stride = std::abs(layout.strides[other]);
      if (other_stride <= stride) spanned += (layout.shape[other] - 1) * other_stride;
    }
    if (stride <= spanned) return true;
  }
  return false;
}

bool may_overlap(const Footprint& a, const Footprint& b) {
  const Range first = bytes_within_period(a, 0);
  const Range second = bytes_within_period(b, 0);
  if (first.end <= second.begin || second.end <= first.begin) return false;
  if (a.layout.count() == 0 || b.layout.count() == 0) return false;
  return !interleaved_by_a_stride_of(a, b) && !interleaved_by_a_stride_of(b, a);
}

bool coincide(const Footprint& a, const Footprint& b) {
  if (a.address != b.address || a.element_size != b.element_size ||
      a.layout.shape != b.layout.shape) {
    return false;
  }
  for (size_t d = 0; d < a.layout.rank(); ++d) {
    if (a.layout.shape[d] != 1 && a.layout.strides[d] != b.layout.strides[d]) return false;
  }
  return true;
}

}  // namespace foothill
