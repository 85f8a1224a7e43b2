// Shapes and strides.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/small_vector.h"

namespace foothill {

// The most dimensions that a descriptor may have. Most operators take only kUsualMaxRank.
inline constexpr size_t kMaxRank = 64;
inline constexpr size_t kUsualMaxRank = 8;

// The most bytes that a view or a copy may span or hold. Address arithmetic then cannot overflow.
inline constexpr int64_t kMaxSpanBytes = int64_t{1} << 56;

using Dims = SmallVector<int64_t, kUsualMaxRank>;

std::string to_string(const Dims& dims);

// Shapes are checked when they are described, so this cannot overflow.
inline int64_t element_count(const Dims& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

// The coordinates of the element at a row-major position.
Dims coordinates_of(int64_t position, const Dims& shape);

std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b);

// The half-open range [begin, end).
struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool contains(int64_t value) const { return begin <= value && value < end; }
  friend bool operator==(const Range&, const Range&) = default;
};

// Strides count elements, and may be zero or negative.
struct Layout {
  Dims shape;
  Dims strides;

  static Layout row_major(const Dims& shape);

  size_t rank() const { return shape.size(); }
  int64_t count() const { return element_count(shape); }

  // The offsets between which all elements lie, relative to the first; empty if there is none.
  Range reach() const;

  // Whether the elements lie side by side in row-major order.
  bool is_row_major() const {
    int64_t expected = 1;
    for (size_t d = rank(); d-- > 0; expected *= shape[d]) {
      if (strides[d] != expected && shape[d] != 1) return false;
    }
    return true;
  }

  // Dimensions [begin, end) alone.
  Layout dimensions(size_t begin, size_t end) const;

  // Repeats the elements to fill `target`, which must be a broadcast of the shape.
  void broadcast_to(const Dims& target);
};

}  // namespace foothill
