// Operators that give truth values.
#include "aclnnop/aclnn_eq_scalar.h"
#include "aclnnop/aclnn_eq_tensor.h"
#include "aclnnop/aclnn_ge_scalar.h"
#include "aclnnop/aclnn_ge_tensor.h"
#include "aclnnop/aclnn_gt_scalar.h"
#include "aclnnop/aclnn_gt_tensor.h"
#include "aclnnop/aclnn_isclose.h"
#include "aclnnop/aclnn_isfinite.h"
#include "aclnnop/aclnn_isneginf.h"
#include "aclnnop/aclnn_isposinf.h"
#include "aclnnop/aclnn_le_scalar.h"
#include "aclnnop/aclnn_le_tensor.h"
#include "aclnnop/aclnn_less_scalar.h"
#include "aclnnop/aclnn_logical_and.h"
#include "aclnnop/aclnn_logical_not.h"
#include "aclnnop/aclnn_logical_or.h"
#include "aclnnop/aclnn_logical_xor.h"
#include "aclnnop/aclnn_lt_scalar.h"
#include "aclnnop/aclnn_lt_tensor.h"
#include "aclnnop/aclnn_ne_scalar.h"
#include "aclnnop/aclnn_ne_tensor.h"
#include "aclnnop/aclnn_s_where.h"
#include "aclnnop/aclnn_signbit.h"
#include "math/lanes.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr Elementwise kEq(Formula::kEq, kOrderedTypes | kComplexTypes);
constexpr Elementwise kNe(Formula::kNe, kOrderedTypes | kComplexTypes);
constexpr Elementwise kLt(Formula::kLt, kOrderedTypes);
constexpr Elementwise kLe(Formula::kLe, kOrderedTypes);
constexpr Elementwise kGt(Formula::kGt, kOrderedTypes);
constexpr Elementwise kGe(Formula::kGe, kOrderedTypes);
constexpr Elementwise kLogicalAnd(Formula::kLogicalAnd, kOrderedTypes);
constexpr Elementwise kLogicalOr(Formula::kLogicalOr, kOrderedTypes);
constexpr Elementwise kLogicalXor(Formula::kLogicalXor, kOrderedTypes);
constexpr Elementwise kIsFinite(Formula::kIsFinite, kElementTypes);
constexpr Elementwise kSignbit(Formula::kSignbit, kRealTypes);
constexpr Elementwise kIsClose(Formula::kIsClose, kRealTypes);
constexpr Elementwise kIsCloseOrBothNan(Formula::kIsCloseOrBothNan, kRealTypes);
constexpr auto kWhere =
    Elementwise(Formula::kWhere, kOrderedTypes | kComplexTypes).with_condition();

template <int Sign>
void plan_is_infinity(Plan& plan, const Tensor& self, const Tensor& out) {
  require_dtype(self, kRealTypes);
  kEq(plan, self, scalar_named("infinity", Sign * math::kInfinity<double>), out);
}

void plan_is_close(Plan& plan, const Tensor& self, const Tensor& other, double rtol, double atol,
                   bool equal_nan, const Tensor& out) {
  if (!(rtol >= 0 && atol >= 0)) {
    refuse("rtol is {} and atol is {}; both must be at least 0", rtol, atol);
  }
  (equal_nan ? kIsCloseOrBothNan : kIsClose)(plan, self, other, scalar_named("rtol", rtol),
                                             scalar_named("atol", atol), out);
}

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

aclnnStatus aclnnLogicalAndGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnLogicalAnd", kLogicalAnd, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogicalAnd)

aclnnStatus aclnnInplaceLogicalAndGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnInplaceLogicalAnd", in_place(kLogicalAnd), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLogicalAnd)

aclnnStatus aclnnLogicalOrGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                           aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnLogicalOr", kLogicalOr, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogicalOr)

aclnnStatus aclnnInplaceLogicalOrGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnInplaceLogicalOr", in_place(kLogicalOr), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLogicalOr)

aclnnStatus aclnnLogicalXorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnLogicalXor", kLogicalXor, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogicalXor)

aclnnStatus aclnnLessScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnLessScalar", kLe, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLessScalar)

aclnnStatus aclnnIsFiniteGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnIsFinite", kIsFinite, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIsFinite)

aclnnStatus aclnnIsPosInfGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnIsPosInf", plan_is_infinity<1>, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIsPosInf)

aclnnStatus aclnnIsNegInfGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnIsNegInf", plan_is_infinity<-1>, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIsNegInf)

aclnnStatus aclnnSignbitGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSignbit", kSignbit, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSignbit)

aclnnStatus aclnnIsCloseGetWorkspaceSize(const aclTensor* self, const aclTensor* other, double rtol,
                                         double atol, bool equalNan, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnIsClose", plan_is_close, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, rtol, atol, equalNan, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnIsClose)

aclnnStatus aclnnSWhereGetWorkspaceSize(const aclTensor* condition, const aclTensor* self,
                                        const aclTensor* other, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSWhere", kWhere, {workspaceSize, executor}, In{"condition", condition},
                 In{"self", self}, In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSWhere)
