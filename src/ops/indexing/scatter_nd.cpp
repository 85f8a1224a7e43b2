#include <initializer_list>

#include "aclnnop/aclnn_scatter_nd.h"
#include "aclnnop/aclnn_scatter_nd_update.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

void add_scatter_nd(Plan& plan, const Tensor& data, const Tensor& indices, const Tensor& updates,
                    const Tensor& out) {
  require_dtype(indices, kIndexTypes);
  require_same_dtype(updates, data);
  require_same_dtype(out, data);
  for (const Tensor* tensor : {&data, &indices, &updates}) {
    if (tensor->rank() == 0) refuse("{} has rank 0; it must have rank 1 to 8", tensor->name);
  }
  const auto depth = static_cast<size_t>(indices.shape().back());
  if (depth > data.rank()) {
    refuse("indices has shape {}; its last size must be at most data's rank, {}",
           to_string(indices.shape()), data.rank());
  }
  Dims shape(std::span(indices.shape()).first(indices.rank() - 1));
  shape.append(std::span(data.shape()).subspan(depth));
  require_shape(updates, shape, "indices.shape[:-1] + data.shape[indices.shape[-1]:]");
  require_same_shape(out, data);
  plan.add(ScatterSlices{}, out, data, indices, updates);
}

void scatter_nd(Plan& plan, const Tensor& data, const Tensor& indices, const Tensor& updates,
                const Tensor& out) {
  require_dtype(data, kFloatsUpTo32 | kBoolType);
  add_scatter_nd(plan, data, indices, updates, out);
}

void update(Plan& plan, const Tensor& data, const Tensor& indices, const Tensor& updates) {
  require_dtype(data, kElementTypes);
  add_scatter_nd(plan, data, indices, updates, data);
}

}  // namespace

aclnnStatus aclnnScatterNdGetWorkspaceSize(const aclTensor* data, const aclTensor* indices,
                                           const aclTensor* updates, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnScatterNd", scatter_nd, {workspaceSize, executor}, In{"data", data},
                 In{"indices", indices}, In{"updates", updates}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnScatterNd)

aclnnStatus aclnnScatterNdUpdateGetWorkspaceSize(aclTensor* dataRef, const aclTensor* indices,
                                                 const aclTensor* updates, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnScatterNdUpdate", update, {workspaceSize, executor},
                 InOut{"dataRef", dataRef}, In{"indices", indices}, In{"updates", updates});
}
FOOTHILL_PHASE_TWO(aclnnScatterNdUpdate)
