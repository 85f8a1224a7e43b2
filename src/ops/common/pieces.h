// For operators that put their output together from copies of views.
#pragma once

#include <span>

#include "ops/common/checks.h"

namespace foothill::ops {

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
inline void add_pieces(PlanBuilder builder, const View& target, const View& source,
                       std::span<const Cut> cuts) {
  if (cuts.empty()) return builder.store(target, source);
  const size_t dim = cuts[0].dim;
  int64_t position = 0;
  for (const Piece& piece : cuts[0].pieces) {
    if (piece.count <= 0) continue;
    add_pieces(builder, sliced(target, dim, position, piece.count),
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
void add_constant_pad(PlanBuilder builder, View target, View source, const Dims& before,
                      const Scalar& value);

}  // namespace foothill::ops
