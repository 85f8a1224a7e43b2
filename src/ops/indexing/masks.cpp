// Operators on the elements that a mask selects.
#include "aclnnop/aclnn_masked_scatter.h"
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_nonzero.h"
#include "aclnnop/aclnn_nonzero_v2.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::steps;

namespace {

constexpr DTypeSet kMaskTypes{DType::kBool, DType::kU8};

void masked_select(Plan& plan, const Tensor& self, const Tensor& mask, const LateTensor& out) {
  require_movable(self, out);
  require_dtype(mask, kMaskTypes);
  const std::optional<Dims> shape = broadcast_shapes(self.shape(), mask.shape());
  if (!shape) {
    refuse("mask has shape {}; it must broadcast with self's, {}", to_string(mask.shape()),
           to_string(self.shape()));
  }
  require_shape(out, {checked_count(*shape, "mask")}, "room for every element");
  add_compress(plan, {out.size}, out, broadcast(mask, *shape), broadcast(self, *shape));
}

void nonzero(Plan& plan, const Tensor& self, const LateTensor& out) {
  require_dtype(self, kElementTypes);
  require_dtype(out, {DType::kI64});
  // torch-npu reads a 0-dim tensor first, and leaves no room for a zero.
  if (self.rank() > 0 || out.shape() != Dims{0, 0}) {
    require_shape(out, {self.count(), std::ssize(self.shape())}, "a row for every element");
  }
  add_compress(plan, {out.size}, out, self);
}

void nonzero_transposed(Plan& plan, const Tensor& self, const LateTensor& out) {
  require_dtype(self, kElementTypes);
  require_dtype(out, {DType::kI64});
  require_shape(out, {std::ssize(self.shape()), self.count()}, "a column for every element");
  add_packed(plan, {out.size}, out, self);
}

void masked_scatter(Plan& plan, const Tensor& self, const Tensor& mask, const Tensor& source) {
  require_dtype(self, kRealTypes);
  require_dtype(mask, kMaskTypes);
  require_same_dtype(source, self);
  const View chosen = broadcast_input(mask, self.shape(), "selfRef's shape");
  const View flags = flattened(plan, as_dtype(plan, chosen, DType::kBool));
  const View taken = reshaped(running_sums(plan, flags), self.shape()).value();
  // If source runs out, the fault names the element that is missing.
  if (source.count() == 0) return add_index_check(plan, taken, 1);
  plan.add(Map{Formula::kSub, DType::kI64}, taken, taken, filled(1, self.shape()));
  plan.add(Map{Formula::kClampMin, DType::kI64, {Scalar::of(int64_t{0})}}, taken, taken);
  const View values = result_of(plan, Gather{}, self.dtype, self.shape(), source, taken);
  plan.add(Map{Formula::kWhere, self.dtype}, self, chosen, values, self);
}

}  // namespace

aclnnStatus aclnnMaskedSelectGetWorkspaceSize(const aclTensor* self, const aclTensor* mask,
                                              aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnMaskedSelect", masked_select, {workspaceSize, executor}, In{"self", self},
                 In{"mask", mask}, LateOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMaskedSelect)

aclnnStatus aclnnNonzeroGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnNonzero", nonzero, {workspaceSize, executor}, In{"self", self},
                 LateOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNonzero)

aclnnStatus aclnnNonzeroV2GetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnNonzeroV2", nonzero_transposed, {workspaceSize, executor}, In{"self", self},
                 LateOut{"out", out, 1});
}
FOOTHILL_PHASE_TWO(aclnnNonzeroV2)

aclnnStatus aclnnInplaceMaskedScatterGetWorkspaceSize(aclTensor* selfRef, const aclTensor* mask,
                                                      const aclTensor* source,
                                                      uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnInplaceMaskedScatter", masked_scatter, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"mask", mask}, In{"source", source});
}
FOOTHILL_PHASE_TWO(aclnnInplaceMaskedScatter)
