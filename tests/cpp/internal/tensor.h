// Strided test data, as a plain value.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/layout.h"
#include "internal/numbers.h"

namespace foothill::test {

// Each element's offset, in row-major order.
std::vector<int64_t> offsets_of(const Layout& layout);

Layout column_major(const Dims& shape);

// Row-major first, then transposed, padded, sparse and reversed ones. None overlaps itself.
std::vector<Layout> layouts_of(const Dims& shape);

// Row-major, but repeating one element along `dim`.
Layout repeating(const Dims& shape, size_t dim);

// A small layout with any strides.
Layout random_layout(Dice& dice, const Dims& shape);
Dims random_shape(Dice& dice);

// On both sides of every multiple of a vector, and of a tile.
std::vector<int64_t> awkward_lengths();

class Tensor {
 public:
  // Every byte is random, those between the elements too.
  Tensor(DType dtype, const Layout& layout);
  Tensor(DType dtype, const std::vector<Number>& values);

  static Tensor dense(DType dtype, const Dims& shape) { return {dtype, Layout::row_major(shape)}; }
  // Plans hold this one as a constant, not as an argument.
  static Tensor constant(DType dtype, const Dims& shape, Number value);
  // All 65,536 values of a 16-bit type.
  static Tensor every_value(DType dtype);

  DType dtype() const { return dtype_; }
  const Layout& layout() const { return layout_; }
  const Dims& shape() const { return layout_.shape; }
  int64_t count() const { return std::ssize(*offsets_); }
  bool is_constant() const { return is_constant_; }

  // From the lowest element to the highest.
  std::vector<std::byte>& bytes() { return bytes_; }
  const std::vector<std::byte>& bytes() const { return bytes_; }
  int64_t byte_of(int64_t position) const {
    return origin_ + (*offsets_)[position] * size_of(dtype_);
  }
  int64_t origin() const { return origin_; }

  // Positions are row-major.
  const std::byte* element(int64_t position) const { return &bytes_[byte_of(position)]; }
  Number get(int64_t position) const { return decode(dtype_, element(position)); }
  int64_t integer(int64_t position) const { return static_cast<int64_t>(get(position).real); }
  void set(int64_t position, Number value) { encode(dtype_, value, &bytes_[byte_of(position)]); }
  // Casts an element of another tensor, or copies its very bits if the types agree.
  void assign(int64_t position, const Tensor& source, int64_t source_position);
  // A copy of this tensor, with every element assigned from `source`.
  Tensor holding(const Tensor& source) const;

  // Makes the elements of a float or complex type lie between 0.5 and 2 in size.
  Tensor& moderate();

  std::string description() const;

 private:
  DType dtype_;
  Layout layout_;
  std::shared_ptr<const std::vector<int64_t>> offsets_;
  int64_t origin_ = 0;
  std::vector<std::byte> bytes_;
  bool is_constant_ = false;
};

}  // namespace foothill::test
