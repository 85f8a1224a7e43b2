#include <algorithm>

#include "ops/common/pieces.h"
#include "ops/movement/planners.h"

namespace foothill::ops {
namespace {

// Checks out's shape, and returns the padding before each dimension. `pairs` begin with the last.
Dims leading_padding(const Tensor& self, const char* argument, const Dims& pairs,
                     const Tensor& out) {
  for (const int64_t amount : pairs) {
    if (amount >= -kMaxSpanBytes && amount <= kMaxSpanBytes) continue;
    refuse("{} holds {}; each must be at most 2^56 in magnitude", argument, amount);
  }
  Dims before(self.rank(), 0);
  Dims shape = self.shape();
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const size_t d = self.rank() - 1 - i / 2;
    before[d] = pairs[i];
    shape[d] += pairs[i] + pairs[i + 1];
    if (shape[d] < 0) {
      refuse("{} is {}; it must cut no more than self has, whose shape is {}", argument,
             to_string(pairs), to_string(self.shape()));
    }
  }
  require_shape(out, shape, "the padded shape");
  return before;
}

// The positions that are wanted before, within and after [0, size).
SmallVector<Piece, 3> pieces_of(PadMode mode, Range wanted, int64_t size) {
  const Range low{wanted.begin, std::min<int64_t>(wanted.end, 0)};
  const Range middle{std::max<int64_t>(wanted.begin, 0), std::min(wanted.end, size)};
  const Range high{std::max(wanted.begin, size), wanted.end};
  const Piece kept{middle.begin, middle.size(), 1};
  if (mode == PadMode::kReplicate) return {{0, low.size(), 0}, kept, {size - 1, high.size(), 0}};
  return {{-low.begin, low.size(), -1}, kept, {2 * (size - 1) - high.begin, high.size(), -1}};
}

}  // namespace

void plan_constant_pad(PlanBuilder builder, const Tensor& self, const Dims& pad,
                       const Tensor& value, const Tensor& out) {
  require_movable(self, out);
  if (pad.size() % 2 != 0 || pad.size() > 2 * self.rank()) {
    refuse("pad has {} values; for self of rank {} it must have an even number, at most {}",
           pad.size(), self.rank(), 2 * self.rank());
  }
  const Dims before = leading_padding(self, "pad", pad, out);
  add_constant_pad(builder, out, self, before, fill_value(value, self));
}

// Pads the last `rank` dimensions with their own elements.
void plan_edge_pad(PlanBuilder builder, PadMode mode, size_t rank, const Tensor& self,
                   const Dims& padding, const Tensor& out) {
  require_movable(self, out);
  require_rank(self, rank + 1, rank + 2);
  if (padding.size() != 2 * rank) {
    refuse("padding has {} values; it must have {}", padding.size(), 2 * rank);
  }
  const Dims before = leading_padding(self, "padding", padding, out);
  SmallVector<Cut, 3> cuts;
  for (size_t d = self.rank() - rank; d < self.rank(); ++d) {
    const int64_t size = self.shape()[d];
    const Range wanted{-before[d], out.shape()[d] - before[d]};
    if (size == 0) {
      refuse("self has shape {}; dimension {} must have an edge to pad with, so at least size 1",
             to_string(self.shape()), d);
    }
    if (mode == PadMode::kReflect && std::max(before[d], wanted.end - size) >= size) {
      refuse("padding is {}; in dimension {} it must be less than self's size, {}",
             to_string(padding), d, size);
    }
    cuts.push_back({d, pieces_of(mode, wanted, size)});
  }
  add_pieces(builder, out, self, {cuts.data(), cuts.size()});
}

}  // namespace foothill::ops
