// Rounding, the divisions that round, and the operators on bits.
#include <cmath>

#include "aclnnop/aclnn_bitwise_and_scalar.h"
#include "aclnnop/aclnn_bitwise_and_tensor.h"
#include "aclnnop/aclnn_bitwise_not.h"
#include "aclnnop/aclnn_bitwise_or_scalar.h"
#include "aclnnop/aclnn_bitwise_or_tensor.h"
#include "aclnnop/aclnn_bitwise_xor_scalar.h"
#include "aclnnop/aclnn_bitwise_xor_tensor.h"
#include "aclnnop/aclnn_ceil.h"
#include "aclnnop/aclnn_div_mod.h"
#include "aclnnop/aclnn_floor.h"
#include "aclnnop/aclnn_floor_divide.h"
#include "aclnnop/aclnn_fmod_scalar.h"
#include "aclnnop/aclnn_fmod_tensor.h"
#include "aclnnop/aclnn_frac.h"
#include "aclnnop/aclnn_gcd.h"
#include "aclnnop/aclnn_left_shift.h"
#include "aclnnop/aclnn_right_shift.h"
#include "aclnnop/aclnn_round.h"
#include "aclnnop/aclnn_trunc.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr Elementwise kRoundScaled(Formula::kRoundScaled, kFloats);
constexpr Elementwise kFmod(Formula::kFmod, kNumberTypes);
constexpr Elementwise kTruncDiv(Formula::kTruncDiv, kNumberTypes);
constexpr Elementwise kFloorDiv(Formula::kFloorDiv, kNumberTypes);
constexpr Elementwise kBitwiseAnd(Formula::kBitwiseAnd, kBoolType | kCommonIntegers);
constexpr Elementwise kBitwiseOr(Formula::kBitwiseOr, kBoolType | kCommonIntegers);
constexpr Elementwise kBitwiseXor(Formula::kBitwiseXor, kBoolType | kCommonIntegers);
constexpr Elementwise kBitwiseNot(Formula::kBitwiseNot, kBoolType | kCommonIntegers);
constexpr Elementwise kLeftShift(Formula::kLeftShift, kCommonIntegers);
constexpr Elementwise kRightShift(Formula::kRightShift, kCommonIntegers);
constexpr Elementwise kGcd(Formula::kGcd, kCommonIntegers);

void plan_round_decimals(Plan& plan, const Tensor& self, int64_t decimals, const Tensor& out) {
  const double power = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  kRoundScaled(plan, self, scalar_named("decimals", decimals < 0 ? 1 : power),
               scalar_named("decimals", decimals < 0 ? power : 1), out);
}

void plan_rounded_division(Plan& plan, const Tensor& self, const Tensor& other, int32_t mode,
                           const Tensor& out) {
  if (mode < 0 || mode > 2) {
    refuse("mode is {}; it must be 0 (no rounding), 1 (towards zero) or 2 (down)", mode);
  }
  constexpr std::array kByMode{kDiv, kTruncDiv, kFloorDiv};
  kByMode[mode](plan, self, other, out);
}

void plan_bitwise_not(Plan& plan, const Tensor& self, const Tensor& out) {
  (self.dtype == DType::kBool ? kLogicalNot : kBitwiseNot)(plan, self, out);
}

}  // namespace

aclnnStatus aclnnCeilGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnCeil", kCeil, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCeil)

aclnnStatus aclnnInplaceCeilGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceCeil", in_place(kCeil), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceCeil)

aclnnStatus aclnnFloorGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnFloor", kFloor, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFloor)

aclnnStatus aclnnInplaceFloorGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceFloor", in_place(kFloor), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFloor)

aclnnStatus aclnnTruncGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTrunc", kTrunc, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTrunc)

aclnnStatus aclnnInplaceTruncGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceTrunc", in_place(kTrunc), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceTrunc)

aclnnStatus aclnnRoundGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRound", kRound, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRound)

aclnnStatus aclnnInplaceRoundGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceRound", in_place(kRound), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceRound)

aclnnStatus aclnnRoundDecimalsGetWorkspaceSize(const aclTensor* self, int64_t decimals,
                                               aclTensor* out, uint64_t* workspaceSize,
                                               aclOpExecutor** executor) {
  return prepare("aclnnRoundDecimals", plan_round_decimals, {workspaceSize, executor},
                 In{"self", self}, decimals, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRoundDecimals)

aclnnStatus aclnnInplaceRoundDecimalsGetWorkspaceSize(aclTensor* selfRef, int64_t decimals,
                                                      uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnInplaceRoundDecimals", in_place(plan_round_decimals),
                 {workspaceSize, executor}, InOut{"selfRef", selfRef}, decimals);
}
FOOTHILL_PHASE_TWO(aclnnInplaceRoundDecimals)

aclnnStatus aclnnFracGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnFrac", kFrac, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFrac)

aclnnStatus aclnnInplaceFracGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceFrac", in_place(kFrac), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFrac)

aclnnStatus aclnnDivModGetWorkspaceSize(const aclTensor* self, const aclTensor* other, int32_t mode,
                                        aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnDivMod", plan_rounded_division, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, mode, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnDivMod)

aclnnStatus aclnnInplaceDivModGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                               int32_t mode, uint64_t* workspaceSize,
                                               aclOpExecutor** executor) {
  return prepare("aclnnInplaceDivMod", in_place(plan_rounded_division), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other}, mode);
}
FOOTHILL_PHASE_TWO(aclnnInplaceDivMod)

aclnnStatus aclnnDivModsGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                         int32_t mode, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnDivMods", plan_rounded_division, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, mode, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnDivMods)

aclnnStatus aclnnInplaceDivModsGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                int32_t mode, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnInplaceDivMods", in_place(plan_rounded_division), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other}, mode);
}
FOOTHILL_PHASE_TWO(aclnnInplaceDivMods)

aclnnStatus aclnnFloorDivideGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                             aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnFloorDivide", kFloorDiv, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFloorDivide)

aclnnStatus aclnnInplaceFloorDivideGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnInplaceFloorDivide", in_place(kFloorDiv), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFloorDivide)

aclnnStatus aclnnFloorDividesGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                              aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnFloorDivides", kFloorDiv, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFloorDivides)

aclnnStatus aclnnInplaceFloorDividesGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                     uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnInplaceFloorDivides", in_place(kFloorDiv), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFloorDivides)

aclnnStatus aclnnFmodTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnFmodTensor", kFmod, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFmodTensor)

aclnnStatus aclnnInplaceFmodTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnInplaceFmodTensor", in_place(kFmod), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFmodTensor)

aclnnStatus aclnnBitwiseAndTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                                  aclTensor* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnBitwiseAndTensor", kBitwiseAnd, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBitwiseAndTensor)

aclnnStatus aclnnInplaceBitwiseAndTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnInplaceBitwiseAndTensor", in_place(kBitwiseAnd), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceBitwiseAndTensor)

aclnnStatus aclnnBitwiseOrTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnBitwiseOrTensor", kBitwiseOr, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBitwiseOrTensor)

aclnnStatus aclnnBitwiseXorTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                                  aclTensor* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnBitwiseXorTensor", kBitwiseXor, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBitwiseXorTensor)

aclnnStatus aclnnInplaceBitwiseXorTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnInplaceBitwiseXorTensor", in_place(kBitwiseXor), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceBitwiseXorTensor)

aclnnStatus aclnnFmodScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnFmodScalar", kFmod, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFmodScalar)

aclnnStatus aclnnInplaceFmodScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnInplaceFmodScalar", in_place(kFmod), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceFmodScalar)

aclnnStatus aclnnBitwiseAndScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                                  aclTensor* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnBitwiseAndScalar", kBitwiseAnd, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBitwiseAndScalar)

aclnnStatus aclnnInplaceBitwiseAndScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnInplaceBitwiseAndScalar", in_place(kBitwiseAnd), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceBitwiseAndScalar)

aclnnStatus aclnnBitwiseOrScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnBitwiseOrScalar", kBitwiseOr, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBitwiseOrScalar)

aclnnStatus aclnnBitwiseXorScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                                  aclTensor* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnBitwiseXorScalar", kBitwiseXor, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBitwiseXorScalar)

aclnnStatus aclnnInplaceBitwiseXorScalarGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnInplaceBitwiseXorScalar", in_place(kBitwiseXor), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceBitwiseXorScalar)

aclnnStatus aclnnBitwiseNotGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnBitwiseNot", plan_bitwise_not, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBitwiseNot)

aclnnStatus aclnnLeftShiftGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                           aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnLeftShift", kLeftShift, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLeftShift)

aclnnStatus aclnnLeftShiftsGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnLeftShifts", kLeftShift, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLeftShifts)

aclnnStatus aclnnRightShiftGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnRightShift", kRightShift, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRightShift)

aclnnStatus aclnnGcdGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGcd", kGcd, {workspaceSize, executor}, In{"self", self}, In{"other", other},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGcd)
