// Operators that store values without computing.
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_masked_fill_scalar.h"
#include "aclnnop/aclnn_zero.h"
#include "ops/elementwise/elementwise.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

void plan_cast(Plan& plan, const Tensor& self, DType dtype, const Tensor& out) {
  require_dtype(self, kElementTypes);
  require_dtype(out, kElementTypes);
  if (dtype != out.dtype) refuse("dtype is {}; it must be out's, {}", name(dtype), name(out.dtype));
  require_same_shape(out, self);
  plan.add(Copy{}, out, self);
}

void plan_copy(Plan& plan, const Tensor& self, const Tensor& source) {
  require_dtype(self, kElementTypes);
  require_dtype(source, kElementTypes);
  if (source.shape() == self.shape()) {
    plan.add(Copy{}, self, source);
  } else {
    plan.add(Copy{}, self, broadcast_input(source, self.shape(), "selfRef's shape"));
  }
}

Scalar element_of(const Tensor& self, const Tensor& value) {
  if (!value.constant.fits(self.dtype)) {
    refuse("{} is {}; it must be within the range of {}'s dtype, {}", value.name,
           to_string(value.constant), self.name, name(self.dtype));
  }
  return value.constant.to(self.dtype);
}

void plan_fill(Plan& plan, const Tensor& self, const Tensor& value) {
  require_dtype(self, kElementTypes);
  plan.add(Copy{}, self, View::of_constant(element_of(self, value), self.shape()));
}

void plan_zero(Plan& plan, const Tensor& self) { plan_fill(plan, self, {"zero", Scalar()}); }

void plan_masked_fill(Plan& plan, const Tensor& self, const Tensor& mask, const Tensor& value) {
  require_dtype(self, kOrderedTypes);
  require_dtype(mask, kBoolType);
  const DType lanes = math::lane_dtype(self.dtype);
  plan.add(Map{Formula::kMaskedFill, lanes, {element_of(self, value).to(lanes)}}, self, self,
           broadcast_input(mask, self.shape(), "selfRef's shape"));
}

}  // namespace

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnCast", plan_cast, {workspaceSize, executor}, In{"self", self},
                 DTypeIn{"dtype", dtype}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCast)

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(aclTensor* selfRef, const aclTensor* src,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceCopy", plan_copy, {workspaceSize, executor}, Out{"selfRef", selfRef},
                 In{"src", src});
}
FOOTHILL_PHASE_TWO(aclnnInplaceCopy)

aclnnStatus aclnnInplaceFillScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* value,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnInplaceFillScalar", plan_fill, {workspaceSize, executor},
                 Out{"selfRef", selfRef}, ScalarIn{"value", value});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFillScalar)

aclnnStatus aclnnInplaceZeroGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceZero", plan_zero, {workspaceSize, executor}, Out{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceZero)

aclnnStatus aclnnInplaceMaskedFillScalarGetWorkspaceSize(aclTensor* selfRef, const aclTensor* mask,
                                                         const aclScalar* value,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnInplaceMaskedFillScalar", plan_masked_fill, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"mask", mask}, ScalarIn{"value", value});
}
FOOTHILL_PHASE_TWO(aclnnInplaceMaskedFillScalar)
