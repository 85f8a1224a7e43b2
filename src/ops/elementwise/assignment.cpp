// Operators that store values without computing.
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_fill_tensor.h"
#include "aclnnop/aclnn_masked_fill_scalar.h"
#include "aclnnop/aclnn_masked_fill_tensor.h"
#include "aclnnop/aclnn_ones.h"
#include "aclnnop/aclnn_zero.h"
#include "math/formula.h"
#include "ops/common/assembly.h"
#include "ops/elementwise/rules.h"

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

void plan_fill(Plan& plan, const Tensor& self, const Tensor& value) {
  require_dtype(self, kElementTypes);
  plan.add(Copy{}, self, View::of_constant(fill_value(value, self), self.shape()));
}

void plan_masked_fill(Plan& plan, const Tensor& self, const Tensor& mask, const Tensor& value) {
  require_dtype(self, kOrderedTypes);
  require_dtype(mask, kBoolType);
  const DType lanes = math::lane_dtype(self.dtype);
  plan.add(Map{Formula::kMaskedFill, lanes, {fill_value(value, self).to(lanes)}}, self, self,
           broadcast_input(mask, self.shape(), "selfRef's shape"));
}

void plan_one(Plan& plan, const Tensor& self) {
  plan_fill(plan, self, scalar_named("one", int64_t{1}));
}

View only_element(const Tensor& value) {
  require_dtype(value, kElementTypes);
  if (value.count() != 1) {
    refuse("value has shape {}; it must have one element", to_string(value.shape()));
  }
  return squeezed(value);
}

void plan_fill_from_tensor(Plan& plan, const Tensor& self, const Tensor& value) {
  plan_copy(plan, self, standing_for(value, only_element(value)));
}

void plan_masked_fill_from_tensor(Plan& plan, const Tensor& self, const Tensor& mask,
                                  const Tensor& value) {
  require_dtype(self, kOrderedTypes | kComplexTypes);
  require_dtype(mask, kBoolType);
  const View element = plan.temporary(self.dtype, {});
  plan.add(Copy{}, element, only_element(value));
  plan.add(Map{Formula::kWhere, math::lane_dtype(self.dtype)}, self,
           broadcast_input(mask, self.shape(), "selfRef's shape"), broadcast(element, self.shape()),
           self);
}

}  // namespace

void ops::plan_copy(Plan& plan, const Tensor& self, const Tensor& source) {
  require_dtype(self, kElementTypes);
  require_dtype(source, kElementTypes);
  if (source.shape() == self.shape()) {
    plan.add(Copy{}, self, source);
  } else {
    plan.add(Copy{}, self, broadcast_input(source, self.shape(), "selfRef's shape"));
  }
}

void ops::plan_zero(Plan& plan, const Tensor& self) { plan_fill(plan, self, {"zero", Scalar()}); }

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

aclnnStatus aclnnInplaceOneGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceOne", plan_one, {workspaceSize, executor}, Out{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceOne)

aclnnStatus aclnnInplaceFillTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* value,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnInplaceFillTensor", plan_fill_from_tensor, {workspaceSize, executor},
                 Out{"selfRef", selfRef}, In{"value", value});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFillTensor)

aclnnStatus aclnnInplaceMaskedFillTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* mask,
                                                         const aclTensor* value,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnInplaceMaskedFillTensor", plan_masked_fill_from_tensor,
                 {workspaceSize, executor}, InOut{"selfRef", selfRef}, In{"mask", mask},
                 In{"value", value});
}
FOOTHILL_PHASE_TWO(aclnnInplaceMaskedFillTensor)
