#include "ops/common/int4_words.h"

#include "math/formula_list.h"

namespace foothill::ops {
namespace {

constexpr double kHighHalf = 16;  // The weight of a byte's second number.

// The bytes of each element, along a new last dimension.
View bytes_of(const View& words) {
  const int64_t size = size_of(words.dtype);
  View bytes = unsqueezed(words, words.rank(), size);
  bytes.dtype = DType::kI8;
  bytes.offset *= size;
  for (int64_t& stride : bytes.layout.strides) stride *= size;
  bytes.layout.strides.back() = size > 1 ? 1 : 0;
  return bytes;
}

// The first (0) or second (1) number of each byte, in the shape of `bytes`.
View half_of(const View& numbers, const View& bytes, int64_t half) {
  const size_t last = numbers.rank() - 1;
  const int64_t size = bytes.shape().back();
  return sliced(split(numbers, last, bytes.shape()[last], 2 * size), last + 1, half, size, 2);
}

}  // namespace

void add_int4_packing(PlanBuilder builder, const View& words, const View& numbers) {
  builder = builder.in(DType::kF32);
  const View bytes = bytes_of(words);
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value low = fusion.load(half_of(numbers, bytes, 0));
    // A negative low half would otherwise borrow from the high one.
    const Fusion::Value borrow = fusion.map(Formula::kLt, {low, fusion.load(builder.constant(0))});
    const Fusion::Value high =
        fusion.map(Formula::kAdd, {fusion.load(half_of(numbers, bytes, 1)), borrow});
    fusion.store(bytes, fusion.map(Formula::kAddScaled, {low, high}, {kHighHalf}));
  });
}

View unpacked_int4(PlanBuilder builder, const View& words, size_t dim) {
  builder = builder.in(DType::kF32);
  const size_t last = words.rank() - 1;
  const View moved = with_dim_moved(words, dim, last);
  const View bytes = bytes_of(moved);
  Dims shape = moved.shape();
  shape.back() *= kInt4PerWord;
  const View numbers = builder.empty(DType::kI8, shape);
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value byte = fusion.load(bytes);
    const Fusion::Value high =
        fusion.map(Formula::kMul, {byte, fusion.load(builder.constant(1 / kHighHalf))});
    const Fusion::Value nearest = fusion.map(
        Formula::kFloor, {fusion.map(Formula::kAdd, {high, fusion.load(builder.constant(0.5))})});
    fusion.store(half_of(numbers, bytes, 0),
                 fusion.map(Formula::kSubScaled, {byte, nearest}, {kHighHalf}));
    fusion.store(half_of(numbers, bytes, 1), fusion.map(Formula::kFloor, {high}));
  });
  return with_dim_moved(numbers, last, dim);
}

Int4Matrices::Int4Matrices(const Tensor& given, int64_t depth, int64_t columns)
    : words(given), dim(given.rank() - 2) {
  if (words.shape()[dim] == depth && (depth > 0 || words.shape().back() != columns)) ++dim;
}

Tensor Int4Matrices::described() const {
  Tensor numbers = words;
  numbers.layout.shape[dim] = size_product(words.shape()[dim], kInt4PerWord, words.name);
  return numbers;
}

View Int4Matrices::bytes(PlanBuilder builder) const {
  View rows = with_dim_moved(words, dim, 1);
  if (rows.shape()[1] > 1 && rows.layout.strides[1] != 1) rows = builder.clone(rows, DType::kI32);
  const Dims shape{rows.shape()[0], rows.shape()[1] * size_of(DType::kI32)};
  View adjacent = reshaped(bytes_of(rows), shape).value();
  adjacent.dtype = DType::kU8;
  return with_dim_moved(adjacent, 1, dim);
}

QuantizedMatmul::Packing Int4Matrices::packing() const {
  return dim == 0 ? QuantizedMatmul::Packing::kNibblesAlongK
                  : QuantizedMatmul::Packing::kNibblesAlongN;
}

}  // namespace foothill::ops
