#include "internal/tensor.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace foothill::test {
namespace {

// Starts anew with each test, so that one fails alone as it does among the others.
Dice& dice_of_this_test() {
  static const testing::TestInfo* owner = nullptr;
  static Dice dice;
  const testing::TestInfo* current = testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(owner, current) != current) dice = {};
  return dice;
}

// The dimensions nest from `innermost` outwards, going by `direction`, with `padding` after each.
Layout nested(const Dims& shape, int64_t innermost, int64_t direction, int64_t stride,
              int64_t padding) {
  const int64_t rank = std::ssize(shape);
  Layout layout{shape, shape};
  for (int64_t level = 0; level < rank; ++level) {
    const int64_t dim = (innermost + direction * level + 2 * rank) % rank;
    layout.strides[dim] = stride;
    stride = stride * shape[dim] + padding;
  }
  return layout;
}

}  // namespace

std::vector<int64_t> offsets_of(const Layout& layout) {
  std::vector<int64_t> offsets{0};
  for (size_t dim = 0; dim < layout.rank(); ++dim) {
    std::vector<int64_t> finer;
    finer.reserve(offsets.size() * layout.shape[dim]);
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < layout.shape[dim]; ++i) {
        finer.push_back(offset + i * layout.strides[dim]);
      }
    }
    offsets.swap(finer);
  }
  return offsets;
}

Layout column_major(const Dims& shape) { return nested(shape, 0, 1, 1, 0); }

std::vector<Layout> layouts_of(const Dims& shape) {
  std::vector<Layout> layouts{nested(shape, -1, -1, 1, 0), column_major(shape),
                              nested(shape, -1, -1, 1, 3), nested(shape, -1, -1, 2, 0),
                              nested(shape, -1, -1, -1, 0)};
  if (shape.size() > 2) layouts.push_back(nested(shape, -2, -1, 1, 1));
  return layouts;
}

Layout repeating(const Dims& shape, size_t dim) {
  Dims stored = shape;
  stored[dim] = 1;
  Layout layout{shape, Layout::row_major(stored).strides};
  layout.strides[dim] = 0;
  return layout;
}

Layout random_layout(Dice& dice, const Dims& shape) {
  Layout layout{shape, shape};
  for (int64_t& stride : layout.strides) stride = dice.between(-8, 12);
  return layout;
}

Dims random_shape(Dice& dice) {
  Dims shape(dice.below(4), 0);
  for (int64_t& size : shape) size = dice.between(1, 4);
  return shape;
}

std::vector<int64_t> awkward_lengths() {
  std::vector<int64_t> lengths(10);
  std::iota(lengths.begin(), lengths.end(), 0);
  for (const int64_t border : {16, 32, 48, 64, 128, 256, 2048}) {
    lengths.insert(lengths.end(), {border - 1, border, border + 1});
  }
  return lengths;
}

Tensor::Tensor(DType dtype, const Layout& layout)
    : dtype_(dtype),
      layout_(layout),
      offsets_(std::make_shared<std::vector<int64_t>>(offsets_of(layout))) {
  if (offsets_->empty()) return;
  const auto [lowest, highest] = std::minmax_element(offsets_->begin(), offsets_->end());
  origin_ = -*lowest * size_of(dtype);
  const int64_t size = (*highest - *lowest + 1) * size_of(dtype);
  bytes_.resize(size + sizeof(uint64_t));
  Dice& dice = dice_of_this_test();
  for (int64_t byte = 0; byte < size; byte += sizeof(uint64_t)) {
    const uint64_t bits = dice.bits();
    std::memcpy(&bytes_[byte], &bits, sizeof bits);
  }
  bytes_.resize(size);
}

Tensor::Tensor(DType dtype, const std::vector<Number>& values)
    : Tensor(dense(dtype, {std::ssize(values)})) {
  for (int64_t i = 0; i < count(); ++i) set(i, values[i]);
}

Tensor Tensor::constant(DType dtype, const Dims& shape, Number value) {
  Tensor tensor(dtype, Layout{shape, Dims(shape.size(), 0)});
  tensor.set(0, value);
  tensor.is_constant_ = true;
  return tensor;
}

Tensor Tensor::every_value(DType dtype) {
  std::vector<uint16_t> patterns(65'536);
  std::iota(patterns.begin(), patterns.end(), 0);
  Tensor tensor = dense(dtype, {std::ssize(patterns)});
  std::memcpy(tensor.bytes_.data(), patterns.data(), tensor.bytes_.size());
  return tensor;
}

void Tensor::assign(int64_t position, const Tensor& source, int64_t source_position) {
  if (source.dtype_ != dtype_) return set(position, source.get(source_position));
  std::memcpy(&bytes_[byte_of(position)], source.element(source_position), size_of(dtype_));
}

Tensor Tensor::holding(const Tensor& source) const {
  Tensor copy = *this;
  for (int64_t i = 0; i < count(); ++i) copy.assign(i, source, i);
  return copy;
}

Tensor& Tensor::moderate() {
  if (category(dtype_) < Category::kFloat) return *this;
  Dice& dice = dice_of_this_test();
  const auto part = [&] {
    const uint64_t bits = dice.bits();
    const double size = 1 + static_cast<double>(bits >> 12U) * 0x1p-52;
    return ((bits & 1U) != 0 ? size : size / 2) * ((bits & 2U) != 0 ? 1 : -1);
  };
  for (int64_t i = 0; i < count(); ++i) set(i, {part(), part()});
  return *this;
}

std::string Tensor::description() const {
  return name(dtype_) + to_string(layout_.shape) +
         (is_constant_ ? " constant" : " by " + to_string(layout_.strides));
}

}  // namespace foothill::test
