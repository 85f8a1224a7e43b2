// Operators that give truth values.
#include "aclnnop/aclnn_eq_scalar.h"
#include "aclnnop/aclnn_eq_tensor.h"
#include "aclnnop/aclnn_ge_scalar.h"
#include "aclnnop/aclnn_ge_tensor.h"
#include "aclnnop/aclnn_gt_scalar.h"
#include "aclnnop/aclnn_gt_tensor.h"
#include "aclnnop/aclnn_le_scalar.h"
#include "aclnnop/aclnn_le_tensor.h"
#include "aclnnop/aclnn_logical_not.h"
#include "aclnnop/aclnn_lt_scalar.h"
#include "aclnnop/aclnn_lt_tensor.h"
#include "aclnnop/aclnn_ne_scalar.h"
#include "aclnnop/aclnn_ne_tensor.h"
#include "ops/elementwise/elementwise.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr auto kEq = Elementwise::of<math::Eq>(kOrderedTypes);
constexpr auto kNe = Elementwise::of<math::Ne>(kOrderedTypes);
constexpr auto kLt = Elementwise::of<math::Lt>(kOrderedTypes);
constexpr auto kLe = Elementwise::of<math::Le>(kOrderedTypes);
constexpr auto kGt = Elementwise::of<math::Gt>(kOrderedTypes);
constexpr auto kGe = Elementwise::of<math::Ge>(kOrderedTypes);
constexpr auto kLogicalNot = Elementwise::of<math::LogicalNot>(kOrderedTypes);

}  // namespace

aclnnStatus aclnnEqTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnEqTensor", kEq, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnEqTensor)

aclnnStatus aclnnInplaceEqTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceEqTensor", in_place(kEq), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceEqTensor)

aclnnStatus aclnnEqScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnEqScalar", kEq, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnEqScalar)

aclnnStatus aclnnInplaceEqScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceEqScalar", in_place(kEq), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceEqScalar)

aclnnStatus aclnnNeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnNeTensor", kNe, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNeTensor)

aclnnStatus aclnnInplaceNeTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceNeTensor", in_place(kNe), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceNeTensor)

aclnnStatus aclnnNeScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnNeScalar", kNe, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNeScalar)

aclnnStatus aclnnInplaceNeScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceNeScalar", in_place(kNe), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceNeScalar)

aclnnStatus aclnnLtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnLtTensor", kLt, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLtTensor)

aclnnStatus aclnnInplaceLtTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceLtTensor", in_place(kLt), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLtTensor)

aclnnStatus aclnnLtScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnLtScalar", kLt, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLtScalar)

aclnnStatus aclnnInplaceLtScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceLtScalar", in_place(kLt), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLtScalar)

aclnnStatus aclnnLeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnLeTensor", kLe, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLeTensor)

aclnnStatus aclnnInplaceLeTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceLeTensor", in_place(kLe), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLeTensor)

aclnnStatus aclnnLeScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnLeScalar", kLe, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLeScalar)

aclnnStatus aclnnInplaceLeScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceLeScalar", in_place(kLe), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLeScalar)

aclnnStatus aclnnGtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnGtTensor", kGt, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGtTensor)

aclnnStatus aclnnInplaceGtTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceGtTensor", in_place(kGt), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceGtTensor)

aclnnStatus aclnnGtScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnGtScalar", kGt, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGtScalar)

aclnnStatus aclnnInplaceGtScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceGtScalar", in_place(kGt), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceGtScalar)

aclnnStatus aclnnGeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnGeTensor", kGe, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGeTensor)

aclnnStatus aclnnInplaceGeTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceGeTensor", in_place(kGe), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceGeTensor)

aclnnStatus aclnnGeScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnGeScalar", kGe, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGeScalar)

aclnnStatus aclnnInplaceGeScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceGeScalar", in_place(kGe), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceGeScalar)

aclnnStatus aclnnLogicalNotGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLogicalNot", kLogicalNot, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogicalNot)

aclnnStatus aclnnInplaceLogicalNotGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnInplaceLogicalNot", in_place(kLogicalNot), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLogicalNot)
