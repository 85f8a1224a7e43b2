// Operators that have an index for each element, along one dimension.
#include "aclnnop/aclnn_gather.h"
#include "aclnnop/aclnn_scatter.h"
#include "aclnnop/aclnn_scatter_add.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::steps;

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

// That index is no larger than `other` in any dimension but `free_dim`.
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

void scatter(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
             int64_t reduce, const Tensor& out) {
  require_dtype(self, kAddableTypes);
  require_dtype(index, kIndexTypes);
  require_like(out, self);
  if (is_0_dim(self) || is_0_dim(index) || is_0_dim(source)) {
    return scatter(plan, as_vector(self), dim, as_vector(index), as_vector(source), reduce,
                   as_vector(out));
  }
  const Scatter step{wrap_dim(dim, self), combine_of(reduce)};
  require_index_within(index, self, step.dim);
  if (source.is_scalar()) {
    plan.add(step, out, self, index, updates_from_value(source, self, index, step.combine));
    return;
  }
  require_same_dtype(source, self);
  require_index_within(index, source, kMaxRank);
  // Only as much of src is used as there are indices.
  plan.add(step, out, self, index, source).inputs.back().layout.shape = index.shape();
}

// As in PyTorch, an empty index may have any shape, here and in gather.
void scatter_add(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                 const Tensor& source, const Tensor& out) {
  if (index.count() > 0) return scatter(plan, self, dim, index, source, 1, out);
  require_dtype(self, kAddableTypes);
  require_dtype(index, kIndexTypes);
  require_same_dtype(source, self);
  require_like(out, self);
  wrap_dim(dim, as_vector(self));
  add_copy(plan, out, self);
}

void gather(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& out) {
  require_movable(self, out);
  require_dtype(index, kIndexTypes);
  require_same_shape(out, index);
  const Tensor source = as_vector(self);
  const size_t along = wrap_dim(dim, source);
  if (index.count() == 0) return;
  require_index_within(as_vector(index), source, along);
  View used = source;
  for (size_t d = 0; d < index.rank(); ++d) {
    if (d != along) used.layout.shape[d] = index.shape()[d];
  }
  plan.add(GatherSlices{along}, out, used, index);
}

}  // namespace

aclnnStatus aclnnScatterGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                         const aclTensor* src, int64_t reduce, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnScatter", scatter, {workspaceSize, executor}, In{"self", self}, dim,
                 In{"index", index}, In{"src", src}, reduce, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnScatter)

aclnnStatus aclnnScatterValueGetWorkspaceSize(const aclTensor* self, int64_t dim,
                                              const aclTensor* index, const aclScalar* value,
                                              int64_t reduce, aclTensor* out,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnScatterValue", scatter, {workspaceSize, executor}, In{"self", self}, dim,
                 In{"index", index}, ScalarIn{"value", value}, reduce, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnScatterValue)

aclnnStatus aclnnInplaceScatterGetWorkspaceSize(aclTensor* selfRef, int64_t dim,
                                                const aclTensor* index, const aclTensor* src,
                                                int64_t reduce, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnInplaceScatter", in_place(scatter), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, dim, In{"index", index}, In{"src", src}, reduce);
}
FOOTHILL_PHASE_TWO(aclnnInplaceScatter)

aclnnStatus aclnnInplaceScatterValueGetWorkspaceSize(aclTensor* selfRef, int64_t dim,
                                                     const aclTensor* index, const aclScalar* value,
                                                     int64_t reduce, uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnInplaceScatterValue", in_place(scatter), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, dim, In{"index", index}, ScalarIn{"value", value},
                 reduce);
}
FOOTHILL_PHASE_TWO(aclnnInplaceScatterValue)

aclnnStatus aclnnScatterAddGetWorkspaceSize(const aclTensor* self, int64_t dim,
                                            const aclTensor* index, const aclTensor* src,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnScatterAdd", scatter_add, {workspaceSize, executor}, In{"self", self}, dim,
                 In{"index", index}, In{"src", src}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnScatterAdd)

aclnnStatus aclnnGatherGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                        aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnGather", gather, {workspaceSize, executor}, In{"self", self}, dim,
                 In{"index", index}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGather)
