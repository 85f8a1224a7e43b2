#pragma once

#include "ops/common/indices.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops::reduction {

// The input of an operator that returns values and indices along `dim`, with that dimension last.
struct Lines {
  Lines(const Tensor& self, int64_t dim, const Tensor& values, const Tensor& positions)
      : along(wrap_dim_of_any_rank(dim, self)), source(moved(self)) {
    require_dtype(self, kSortableTypes);
    require_same_dtype(values, self);
    require_positions(positions, self, along);
  }

  View moved(const Tensor& tensor) const {
    const Tensor whole = at_least_1d(tensor);
    return with_dim_moved(whole, along, whole.rank() - 1);
  }

  size_t last() const { return source.rank() - 1; }
  int64_t length() const { return source.shape().back(); }
  DimSet reduced() const { return DimSet().set(last()); }

  // out = the element of each line at `position`, which lacks the last dimension as out does.
  void add_pick(PlanBuilder builder, const View& out, const View& lines,
                const View& position) const {
    builder.add(GatherSlices{last()}, unsqueezed(out, last()), lines, unsqueezed(position, last()));
  }

  void add_results(PlanBuilder builder, const View& position, const Tensor& values,
                   const Tensor& positions) const {
    add_pick(builder, kept_output(values, source, reduced()), source, position);
    builder.store(kept_output(positions, source, reduced()), position);
  }

  size_t along;
  View source;
};

}  // namespace foothill::ops::reduction
