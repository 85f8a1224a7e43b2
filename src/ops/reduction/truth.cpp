// Reductions to a truth value.
#include "aclnnop/aclnn_all.h"
#include "aclnnop/aclnn_any.h"
#include "aclnnop/aclnn_equal.h"
#include "aclnnop/aclnn_isin.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"
#include "ops/reduction/reduced.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::reduction;
using namespace foothill::ops::steps;

namespace {

// `kind` is kMax for any, and kMin for all.
void add_truth(Plan& plan, Kind kind, const View& self, DimSet reduced, const Tensor& out) {
  require_dtype(out, {DType::kBool, DType::kU8});
  const View target = kept_output(out, self, reduced);
  if (self.count() > 0) return add_reduce(plan, kind, DType::kBool, self, reduced, target);
  add_copy(plan, target, filled(kind == Kind::kMin ? 1 : 0, target.shape()));
}

template <Kind Which>
void truth(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, const Tensor& out) {
  require_dtype(self, kElementTypes);
  add_truth(plan, Which, self, named_dims(dims, self, "dim"), out);
}

void equal(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& out) {
  const DType dtype = promoted_dtype(self, other);
  if (self.shape() != other.shape()) return add_truth(plan, Kind::kMin, filled(0, {}), {}, out);
  const auto real_numbers = [&](const View& view) {
    const View cast = as_dtype(plan, view, dtype);
    return kComplexTypes.contains(dtype) ? complex_parts(cast) : cast;
  };
  const View a = real_numbers(self);
  const View b = real_numbers(other);
  add_truth(plan, Kind::kMin,
            result_of(plan, Map{Formula::kEq, a.dtype}, DType::kBool, a.shape(), a, b),
            DimSet().set(), out);
}

void add_matches(Plan& plan, const View& target, const Tensor& tensor, const Tensor& scalar,
                 bool invert) {
  require_dtype(tensor, kRealTypes);
  require_dtype(scalar, kRealTypes);
  // A narrow integer must not match what the scalar would wrap to.
  const DType promoted = promoted_dtype(tensor, scalar);
  const DType dtype = kFloats.contains(promoted) ? promoted : DType::kI64;
  plan.add(Map{invert ? Formula::kNe : Formula::kEq, dtype}, target, tensor,
           View::of_constant(scalar.constant.to(dtype), tensor.shape()));
}

void scalar_is_in(Plan& plan, const Tensor& element, const Tensor& tested, bool /*unique*/,
                  bool invert, const Tensor& out) {
  require_dtype(out, kBoolType);
  const View matches = plan.temporary(DType::kBool, tested.shape());
  add_matches(plan, matches, tested, element, invert);
  add_truth(plan, invert ? Kind::kMin : Kind::kMax, matches, DimSet().set(), out);
}

void is_in_scalar(Plan& plan, const Tensor& elements, const Tensor& tested, bool /*unique*/,
                  bool invert, const Tensor& out) {
  require_dtype(out, kBoolType);
  require_same_shape(out, elements);
  add_matches(plan, out, elements, tested, invert);
}

}  // namespace

aclnnStatus aclnnAnyGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepDim,
                                     aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnAny", truth<Kind::kMax>, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"dim", dim}, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAny)

aclnnStatus aclnnAllGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepDim,
                                     aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnAll", truth<Kind::kMin>, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"dim", dim}, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAll)

aclnnStatus aclnnEqualGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                       aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare("aclnnEqual", equal, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnEqual)

aclnnStatus aclnnIsInScalarTensorGetWorkspaceSize(const aclScalar* element,
                                                  const aclTensor* testElements, bool assumeUnique,
                                                  bool invert, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnIsInScalarTensor", scalar_is_in, {workspaceSize, executor},
                 ScalarIn{"element", element}, In{"testElements", testElements}, assumeUnique,
                 invert, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIsInScalarTensor)

aclnnStatus aclnnIsInTensorScalarGetWorkspaceSize(const aclTensor* elements,
                                                  const aclScalar* testElement, bool assumeUnique,
                                                  bool invert, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnIsInTensorScalar", is_in_scalar, {workspaceSize, executor},
                 In{"elements", elements}, ScalarIn{"testElement", testElement}, assumeUnique,
                 invert, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIsInTensorScalar)
