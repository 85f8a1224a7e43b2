// For operators that put their output together from copies of views.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "ops/common/checks.h"

namespace foothill::ops {

// That `out` can take self's elements as they are.
inline void require_movable(const Tensor& self, const Tensor& out) {
  require_dtype(self, kElementTypes);
  require_same_dtype(out, self);
}

// A scalar as one of self's elements.
inline Scalar fill_value(const Tensor& value, const Tensor& self) {
  if (!value.constant.fits(self.dtype)) {
    refuse("{} is {}; it must be within the range of {}'s dtype, {}", value.name,
           to_string(value.constant), self.name, name(self.dtype));
  }
  return value.constant.to(self.dtype);
}

// The product of two sizes, of which `argument` is to blame if no tensor can be that large.
inline int64_t size_product(int64_t a, int64_t b, const char* argument) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > kMaxSpanBytes) {
    refuse("{} asks for a size of {} * {}; it must be at most 2^56", argument, a, b);
  }
  return product;
}

// A 0-dim tensor has the dimension 0, or -1, as in PyTorch.
inline Tensor at_least_1d(Tensor tensor) {
  if (tensor.rank() == 0) tensor.layout = {{1}, {0}};
  return tensor;
}

inline void add_copy(Plan& plan, const View& target, const View& source) {
  if (target.count() > 0) plan.add(Copy{}, target, source);
}

// For reading. It is a copy if strides cannot express the shape.
View in_shape(Plan& plan, const View& view, const Dims& shape);
inline View flattened(Plan& plan, const View& view) { return in_shape(plan, view, {view.count()}); }

// Has `write` fill `out` in another shape, through a temporary if strides cannot express that.
void write_in_shape(Plan& plan, const View& out, const Dims& shape,
                    FunctionRef<void(const View&)> write);

// A temporary vector of these numbers.
View add_literal(Plan& plan, std::vector<int64_t> values);

// Along one dimension: `count` elements of a source, from `start` on, `step` apart.
struct Piece {
  int64_t start;
  int64_t count;
  int64_t step;
};

// The pieces that follow each other along a dimension of the target.
struct Cut {
  size_t dim;
  SmallVector<Piece, 3> pieces;
};

// One copy for each choice of a piece from every cut.
inline void add_pieces(Plan& plan, const View& target, const View& source,
                       std::span<const Cut> cuts) {
  if (cuts.empty()) return add_copy(plan, target, source);
  const size_t dim = cuts[0].dim;
  int64_t position = 0;
  for (const Piece& piece : cuts[0].pieces) {
    if (piece.count <= 0) continue;
    add_pieces(plan, sliced(target, dim, position, piece.count),
               sliced(source, dim, piece.start, piece.count, piece.step), cuts.subspan(1));
    position += piece.count;
  }
}

// Makes a copy between the two repeat `dim` as a whole. Both may gain a dimension there.
inline void repeat_whole(View& target, View& source, size_t dim, int64_t repeats) {
  if (repeats == 1) return;
  target = split(target, dim, repeats, source.shape()[dim]);
  source = unsqueezed(source, dim, repeats);
}

// The same, to repeat each element.
inline void repeat_each(View& target, View& source, size_t dim, int64_t repeats) {
  if (repeats == 1) return;
  target = split(target, dim, source.shape()[dim], repeats);
  source = unsqueezed(source, dim + 1, repeats);
}

// target = source, moved on by `before` in each dimension and cut to fit, with `value` around it.
void add_constant_pad(Plan& plan, View target, View source, const Dims& before,
                      const Scalar& value);

}  // namespace foothill::ops
