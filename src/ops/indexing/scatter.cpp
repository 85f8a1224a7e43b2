// Scatter and Gather, which have an index for each element.
#include "ops/common/indices.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

namespace {

math::Combine combine_of(int64_t reduce) {
  switch (reduce) {
    case 0: return math::Combine::kReplace;
    case 1: return math::Combine::kAdd;
    case 2: return math::Combine::kMultiply;
    default: refuse("reduce is {}; it must be 0 (replace), 1 (add) or 2 (multiply)", reduce);
  }
}

bool is_0_dim(const Tensor& tensor) { return tensor.rank() == 0 && !tensor.is_scalar(); }

Tensor as_vector(Tensor tensor) {
  if (is_0_dim(tensor)) tensor.layout = {{1}, {0}};
  return tensor;
}

// Requires that index is no larger than `other` in any dimension but `free_dim`.
void require_index_within(const Tensor& index, const Tensor& other, size_t free_dim) {
  if (index.rank() != other.rank()) {
    refuse("{} has rank {} and {} has rank {}; they must be equal", index.name, index.rank(),
           other.name, other.rank());
  }
  for (size_t d = 0; d < index.rank(); ++d) {
    if (d == free_dim || index.shape()[d] <= other.shape()[d]) continue;
    refuse("{} has shape {}; in dimension {} it must be no larger than {}, of shape {}", index.name,
           to_string(index.shape()), d, other.name, to_string(other.shape()));
  }
}

View updates_from_value(const Tensor& value, const Tensor& self, const Tensor& index,
                        math::Combine combine) {
  const Scalar element = fill_value(value, self);
  const bool replaces = combine == math::Combine::kReplace;
  return View::of_constant(replaces ? element : value.constant.to(computed(self.dtype)),
                           index.shape());
}

}  // namespace

void plan_scatter(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                  const Tensor& source, int64_t reduce, const Tensor& out) {
  require_dtype(self, kAddableTypes);
  require_dtype(index, kIndexTypes);
  require_like(out, self);
  if (is_0_dim(self) || is_0_dim(index) || is_0_dim(source)) {
    return plan_scatter(builder, as_vector(self), dim, as_vector(index), as_vector(source), reduce,
                        as_vector(out));
  }
  const Scatter step{wrap_dim(dim, self), combine_of(reduce)};
  require_index_within(index, self, step.dim);
  if (source.is_scalar()) {
    builder.add(step, out, self, index, updates_from_value(source, self, index, step.combine));
    return;
  }
  require_same_dtype(source, self);
  require_index_within(index, source, kMaxRank);
  // Only as much of src is used as there are indices.
  builder.add(step, out, self, index, source).inputs.back().layout.shape = index.shape();
}

// As in PyTorch, an empty index may have any shape, here and in gather.
void plan_scatter_add(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                      const Tensor& source, const Tensor& out) {
  if (index.count() > 0) return plan_scatter(builder, self, dim, index, source, 1, out);
  require_same_dtype(source, self);
  require_like(out, self);
  wrap_dim(dim, as_vector(self));
  builder.store(out, self);
}

void plan_gather(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                 const Tensor& out) {
  require_movable(self, out);
  require_same_shape(out, index);
  const Tensor source = as_vector(self);
  const size_t along = wrap_dim(dim, source);
  if (index.count() == 0) return;
  require_index_within(as_vector(index), source, along);
  View used = source;
  for (size_t d = 0; d < index.rank(); ++d) {
    if (d != along) used.layout.shape[d] = index.shape()[d];
  }
  builder.add(GatherSlices{along}, out, used, index);
}

}  // namespace foothill::ops
