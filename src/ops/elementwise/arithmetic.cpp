// Operators of two or three numbers.
#include <cmath>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_add_v3.h"
#include "aclnnop/aclnn_addcdiv.h"
#include "aclnnop/aclnn_addcmul.h"
#include "aclnnop/aclnn_atan2.h"
#include "aclnnop/aclnn_complex.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_ger.h"
#include "aclnnop/aclnn_lerp_scalar.h"
#include "aclnnop/aclnn_lerp_tensor.h"
#include "aclnnop/aclnn_logaddexp.h"
#include "aclnnop/aclnn_masked_scale.h"
#include "aclnnop/aclnn_maximum.h"
#include "aclnnop/aclnn_minimum.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_polar.h"
#include "aclnnop/aclnn_pow.h"
#include "aclnnop/aclnn_pow_tensor_tensor.h"
#include "aclnnop/aclnn_rsub.h"
#include "aclnnop/aclnn_sub.h"
#include "aclnnop/aclnn_xlogy.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr Elementwise kAddScaled(Formula::kAddScaled, kOrderedTypes | kComplexTypes);
constexpr Elementwise kSubScaled(Formula::kSubScaled, kNumberTypes | kComplexTypes);
constexpr Elementwise kMulScaled(Formula::kMulScaled, kFloats);
constexpr Elementwise kAtan2(Formula::kAtan2, kRealTypes);
constexpr Elementwise kXLogY(Formula::kXLogY, kRealTypes);
constexpr Elementwise kLogAddExp(Formula::kLogAddExp, kFloats);
constexpr Elementwise kLogAddExp2(Formula::kLogAddExp2, kFloats);

bool is_one(const Tensor& scalar) {
  return category(scalar.dtype) != Category::kComplex && scalar.constant.as<double>() == 1;
}

void plan_outer(Plan& plan, const Tensor& self, const Tensor& vec2, const Tensor& out) {
  require_rank(self, 1);
  require_rank(vec2, 1);
  kMul(plan, standing_for(self, unsqueezed(self, 1)), vec2, out);
}

void plan_reversed_sub(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& alpha,
                       const Tensor& out) {
  plan_sub(plan, other, self, alpha, out);
}

void plan_masked_scale(Plan& plan, const Tensor& self, const Tensor& mask, double scale,
                       const Tensor& out) {
  kMulScaled(plan, self, mask, scalar_named("scale", scale), out);
}

template <Formula Coordinates>
void plan_complex(Plan& plan, const Tensor& first, const Tensor& second, const Tensor& out) {
  require_dtype(first, kFloats);
  require_same_dtype(second, first);
  require_dtype(out, kComplexTypes);
  require_broadcast_shape(out, first, second);
  plan.add(Map{Coordinates, first.dtype == DType::kF64 ? DType::kC128 : DType::kC64}, out,
           broadcast(first, out.shape()), broadcast(second, out.shape()));
}

}  // namespace

void ops::plan_add(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& alpha,
                   const Tensor& out) {
  is_one(alpha) ? kAdd(plan, self, other, out) : kAddScaled(plan, self, other, alpha, out);
}

void ops::plan_sub(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& alpha,
                   const Tensor& out) {
  is_one(alpha) ? kSub(plan, self, other, out) : kSubScaled(plan, self, other, alpha, out);
}

void ops::plan_power(Plan& plan, const Tensor& self, const Tensor& exponent, const Tensor& out) {
  const Scalar& value = exponent.constant;
  const auto number = value.as<double>();
  if (kFloats.contains(exponent.dtype) && std::abs(number) == 0.5) {
    return (number > 0 ? kSqrt : kRsqrt)(plan, self, out);
  }
  // Unlike a term or a factor, an exponent cannot wrap.
  if (kCommonIntegers.contains(self.dtype) && kIntegers.contains(exponent.dtype) &&
      (!value.fits(self.dtype) || (self.dtype == DType::kU8 && number < 0))) {
    refuse("exponent is {}; it must be within the range of {}'s dtype, {}", to_string(value),
           self.name, name(self.dtype));
  }
  kPow(plan, self, exponent, out);
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                     const aclScalar* alpha, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAdd", plan_add, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAdd)

aclnnStatus aclnnInplaceAddGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                            const aclScalar* alpha, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceAdd", in_place(plan_add), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other}, ScalarIn{"alpha", alpha});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAdd)

aclnnStatus aclnnAddsGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                      const aclScalar* alpha, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAdds", plan_add, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAdds)

aclnnStatus aclnnInplaceAddsGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                             const aclScalar* alpha, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceAdds", in_place(plan_add), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other}, ScalarIn{"alpha", alpha});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAdds)

aclnnStatus aclnnSubGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                     const aclScalar* alpha, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSub", plan_sub, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSub)

aclnnStatus aclnnInplaceSubGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                            const aclScalar* alpha, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceSub", in_place(plan_sub), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other}, ScalarIn{"alpha", alpha});
}
FOOTHILL_PHASE_TWO(aclnnInplaceSub)

aclnnStatus aclnnSubsGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                      const aclScalar* alpha, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSubs", plan_sub, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSubs)

aclnnStatus aclnnInplaceSubsGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                             const aclScalar* alpha, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceSubs", in_place(plan_sub), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other}, ScalarIn{"alpha", alpha});
}
FOOTHILL_PHASE_TWO(aclnnInplaceSubs)

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnMul", kMul, {workspaceSize, executor}, In{"self", self}, In{"other", other},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMul)

aclnnStatus aclnnInplaceMulGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceMul", in_place(kMul), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceMul)

aclnnStatus aclnnMulsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnMuls", kMul, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMuls)

aclnnStatus aclnnInplaceMulsGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceMuls", in_place(kMul), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceMuls)

aclnnStatus aclnnGerGetWorkspaceSize(const aclTensor* self, const aclTensor* vec2, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGer", plan_outer, {workspaceSize, executor}, In{"self", self},
                 In{"vec2", vec2}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGer)

aclnnStatus aclnnDivGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnDiv", kDiv, {workspaceSize, executor}, In{"self", self}, In{"other", other},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnDiv)

aclnnStatus aclnnInplaceDivGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceDiv", in_place(kDiv), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceDiv)

aclnnStatus aclnnDivsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnDivs", kDiv, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnDivs)

aclnnStatus aclnnInplaceDivsGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceDivs", in_place(kDiv), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceDivs)

aclnnStatus aclnnAddcdivGetWorkspaceSize(const aclTensor* self, const aclTensor* tensor1,
                                         const aclTensor* tensor2, const aclScalar* value,
                                         aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnAddcdiv", kAddcdiv, {workspaceSize, executor}, In{"self", self},
                 In{"tensor1", tensor1}, In{"tensor2", tensor2}, ScalarIn{"value", value},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAddcdiv)

aclnnStatus aclnnInplaceAddcdivGetWorkspaceSize(aclTensor* selfRef, const aclTensor* tensor1,
                                                const aclTensor* tensor2, const aclScalar* value,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceAddcdiv", in_place(kAddcdiv), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"tensor1", tensor1}, In{"tensor2", tensor2},
                 ScalarIn{"value", value});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAddcdiv)

aclnnStatus aclnnPowTensorScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* exponent,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnPowTensorScalar", plan_power, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"exponent", exponent}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnPowTensorScalar)

aclnnStatus aclnnInplacePowTensorScalarGetWorkspaceSize(aclTensor* selfRef,
                                                        const aclScalar* exponent,
                                                        uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare("aclnnInplacePowTensorScalar", in_place(plan_power), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"exponent", exponent});
}
FOOTHILL_PHASE_TWO(aclnnInplacePowTensorScalar)

aclnnStatus aclnnPowScalarTensorGetWorkspaceSize(const aclScalar* self, const aclTensor* exponent,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnPowScalarTensor", kPow, {workspaceSize, executor}, ScalarIn{"self", self},
                 In{"exponent", exponent}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnPowScalarTensor)

aclnnStatus aclnnPowTensorTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* exponent,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnPowTensorTensor", kPow, {workspaceSize, executor}, In{"self", self},
                 In{"exponent", exponent}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnPowTensorTensor)

aclnnStatus aclnnInplacePowTensorTensorGetWorkspaceSize(aclTensor* selfRef,
                                                        const aclTensor* exponent,
                                                        uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare("aclnnInplacePowTensorTensor", in_place(kPow), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"exponent", exponent});
}
FOOTHILL_PHASE_TWO(aclnnInplacePowTensorTensor)

aclnnStatus aclnnAddV3GetWorkspaceSize(const aclScalar* self, const aclTensor* other,
                                       const aclScalar* alpha, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAddV3", plan_add, {workspaceSize, executor}, ScalarIn{"self", self},
                 In{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAddV3)

aclnnStatus aclnnRsubGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                      const aclScalar* alpha, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRsub", plan_reversed_sub, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRsub)

aclnnStatus aclnnRsubsGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                       const aclScalar* alpha, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRsubs", plan_reversed_sub, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRsubs)

aclnnStatus aclnnAddcmulGetWorkspaceSize(const aclTensor* self, const aclTensor* tensor1,
                                         const aclTensor* tensor2, const aclScalar* value,
                                         aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnAddcmul", kAddcmul, {workspaceSize, executor}, In{"self", self},
                 In{"tensor1", tensor1}, In{"tensor2", tensor2}, ScalarIn{"value", value},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAddcmul)

aclnnStatus aclnnInplaceAddcmulGetWorkspaceSize(aclTensor* selfRef, const aclTensor* tensor1,
                                                const aclTensor* tensor2, const aclScalar* value,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceAddcmul", in_place(kAddcmul), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"tensor1", tensor1}, In{"tensor2", tensor2},
                 ScalarIn{"value", value});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAddcmul)

aclnnStatus aclnnLerpGetWorkspaceSize(const aclTensor* self, const aclTensor* end,
                                      const aclTensor* weight, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLerp", kLerp, {workspaceSize, executor}, In{"self", self}, In{"end", end},
                 In{"weight", weight}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLerp)

aclnnStatus aclnnInplaceLerpGetWorkspaceSize(aclTensor* selfRef, const aclTensor* end,
                                             const aclTensor* weight, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceLerp", in_place(kLerp), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"end", end}, In{"weight", weight});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLerp)

aclnnStatus aclnnLerpsGetWorkspaceSize(const aclTensor* self, const aclTensor* end,
                                       const aclScalar* weight, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLerps", kLerp, {workspaceSize, executor}, In{"self", self}, In{"end", end},
                 ScalarIn{"weight", weight}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLerps)

aclnnStatus aclnnInplaceLerpsGetWorkspaceSize(aclTensor* selfRef, const aclTensor* end,
                                              const aclScalar* weight, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceLerps", in_place(kLerp), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"end", end}, ScalarIn{"weight", weight});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLerps)

aclnnStatus aclnnMaximumGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                         aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnMaximum", kMaximum, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMaximum)

aclnnStatus aclnnMinimumGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                         aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnMinimum", kMinimum, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMinimum)

aclnnStatus aclnnAtan2GetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                       aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare("aclnnAtan2", kAtan2, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAtan2)

aclnnStatus aclnnInplaceAtan2GetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceAtan2", in_place(kAtan2), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAtan2)

aclnnStatus aclnnXLogYTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                             aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnXLogYTensor", kXLogY, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnXLogYTensor)

aclnnStatus aclnnXLogYScalarOtherGetWorkspaceSize(const aclTensor* self, const aclScalar* other,
                                                  aclTensor* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnXLogYScalarOther", kXLogY, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnXLogYScalarOther)

aclnnStatus aclnnInplaceXLogYScalarOtherGetWorkspaceSize(aclTensor* selfRef, const aclScalar* other,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnInplaceXLogYScalarOther", in_place(kXLogY), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"other", other});
}
FOOTHILL_PHASE_TWO(aclnnInplaceXLogYScalarOther)

aclnnStatus aclnnXLogYScalarSelfGetWorkspaceSize(const aclScalar* self, const aclTensor* other,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnXLogYScalarSelf", kXLogY, {workspaceSize, executor}, ScalarIn{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnXLogYScalarSelf)

aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                           aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnLogAddExp", kLogAddExp, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogAddExp)

aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnLogAddExp2", kLogAddExp2, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogAddExp2)

aclnnStatus aclnnMaskedScaleGetWorkspaceSize(const aclTensor* self, const aclTensor* mask,
                                             double scale, aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnMaskedScale", plan_masked_scale, {workspaceSize, executor}, In{"self", self},
                 In{"mask", mask}, scale, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMaskedScale)

aclnnStatus aclnnComplexGetWorkspaceSize(const aclTensor* real, const aclTensor* imag,
                                         aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnComplex", plan_complex<Formula::kCartesian>, {workspaceSize, executor},
                 In{"real", real}, In{"imag", imag}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnComplex)

aclnnStatus aclnnPolarGetWorkspaceSize(const aclTensor* abs, const aclTensor* angle, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnPolar", plan_complex<Formula::kPolar>, {workspaceSize, executor},
                 In{"abs", abs}, In{"angle", angle}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnPolar)
