// Operators that read or replace whole slices along one dimension.
#include <algorithm>

#include "ops/common/indices.h"
#include "ops/common/modes.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

namespace {

// `updates` has the index's dimensions, and then self's others.
void add_replacement(PlanBuilder builder, const View& out, const View& self, size_t dim,
                     const View& index, const View& updates) {
  builder.add(ScatterSlices{.single_indices = true}, with_dim_moved(out, dim, 0),
              with_dim_moved(self, dim, 0), unsqueezed(index, index.rank()), updates);
}

}  // namespace

void plan_gather_slices(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                        const Tensor& out) {
  if (self.rank() == 0) return plan_gather_slices(builder, at_least_1d(self), dim, index, out);
  require_movable(self, out);
  require_dtype(index, kIndexTypes);
  const size_t along = wrap_dim(dim, self);
  require_shape(out, with_sizes_at(self.shape(), along, index.shape()),
                "the shape of a slice for each index");
  builder.add(GatherSlices{along}, out, self, index);
}

void plan_gather_in_mode(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                         int64_t mode, const Tensor& out) {
  if (mode != 1) refuse_mode("mode", mode, "1");
  plan_gather_slices(builder, self, dim, index, out);
}

void plan_index_select(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                       const Tensor& out) {
  require_rank(index, 0, 1);
  if (self.rank() > 0 && index.rank() > 0)
    return plan_gather_slices(builder, self, dim, index, out);
  // One index, and out keeps self's rank.
  if (index.count() != 1) {
    refuse("index has shape {}; for self of rank 0 it must have 1 element",
           to_string(index.shape()));
  }
  const size_t along = wrap_dim(dim, at_least_1d(self));
  Dims shape = self.shape();
  if (self.rank() > 0) shape[along] = 1;
  require_shape(out, shape, "the shape of one slice");
  Tensor target = at_least_1d(out);
  if (index.rank() == 0) target.layout = selected(target, along, 0).layout;
  plan_gather_slices(builder, self, dim, index, target);
}

void plan_embedding(PlanBuilder builder, const Tensor& weight, const Tensor& indices,
                    const Tensor& out) {
  require_rank(weight, 2);
  plan_gather_slices(builder, weight, 0, indices, out);
}

void plan_index_copy(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor& source, const Tensor& out) {
  require_movable(self, out);
  require_same_dtype(source, self);
  require_rank(index, 0, 1);
  require_same_shape(out, self);
  if (self.rank() == 0 || source.rank() == 0) {
    return plan_index_copy(builder, at_least_1d(self), dim, index, at_least_1d(source),
                           at_least_1d(out));
  }
  const size_t along = wrap_dim(dim, self);
  Dims shape = self.shape();
  shape[along] = index.count();
  require_shape(source, shape, "the shape of a slice for each index");
  add_replacement(
      builder, out, self, along, index,
      index.rank() == 0 ? selected(source, along, 0) : with_dim_moved(source, along, 0));
}

void plan_index_fill_listed(PlanBuilder builder, const Tensor& self, int64_t dim, const Dims& index,
                            const Tensor& value, const Tensor& out) {
  require_movable(self, out);
  require_same_shape(out, self);
  if (self.rank() == 0) {
    return plan_index_fill_listed(builder, at_least_1d(self), dim, index, value, at_least_1d(out));
  }
  const size_t along = wrap_dim(dim, self);
  const Scalar element = fill_value(value, self);
  const int64_t size = self.shape()[along];
  std::vector<int64_t> positions;
  for (const int64_t position : index) {
    if (position < -size || position >= size) {
      refuse("index holds {}; along dimension {} of {} each must be in [{}, {})", position, along,
             self.name, -size, size);
    }
    positions.push_back(position < 0 ? position + size : position);
  }
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());

  Dims shape = with_dim_moved(self, along, 0).shape();
  shape[0] = std::ssize(positions);
  add_replacement(builder, out, self, along, builder.literal(std::move(positions)),
                  View::of_constant(element, shape));
}

void plan_index_add(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                    const Tensor& source, const Tensor& alpha, const Tensor& out) {
  require_same_dtype(source, self);
  require_same_dtype(out, self);
  require_rank(index, 0, 1);
  require_same_shape(out, self);
  if (!kComplexTypes.contains(self.dtype)) require_dtype(alpha, kRealTypes);
  const Tensor base = at_least_1d(self);
  const size_t along = wrap_dim(dim, base);
  Dims shape = base.shape();
  shape[along] = index.count();
  require_shape(at_least_1d(source), shape, "the shape of a slice for each index");
  add_index_check(builder, index, base.shape()[along]);
  View updates = at_least_1d(source);
  const Scalar factor = alpha.constant.to(computed(self.dtype));
  if (kComplexTypes.contains(alpha.dtype) || factor.as<double>() != 1) {
    updates = builder.map({Formula::kMul, factor.dtype()}, updates, View::of_constant(factor));
  }
  add_slice_sums(builder, at_least_1d(out), base, along, at_least_1d(index), updates);
}

void plan_index_fill(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor& value, const Tensor& out) {
  require_movable(self, out);
  require_same_shape(out, self);
  require_rank(index, 0, 1);
  const Tensor base = at_least_1d(self);
  const size_t along = wrap_dim(dim, base);
  Dims shape = with_dim_moved(base, along, 0).shape();
  shape[0] = index.count();
  checked_count(shape, "index");
  add_replacement(builder, at_least_1d(out), base, along,
                  wrapped_index(builder, at_least_1d(index), base.shape()[along]),
                  View::of_constant(fill_value(value, self), shape));
}

}  // namespace foothill::ops
