// Functions of one tensor, but for activations.
#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_clamp.h"
#include "aclnnop/aclnn_cos.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_log.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_rsqrt.h"
#include "aclnnop/aclnn_sign.h"
#include "aclnnop/aclnn_sin.h"
#include "aclnnop/aclnn_sqrt.h"
#include "aclnnop/aclnn_tanh.h"
#include "aclnnop/aclnn_threshold.h"
#include "ops/elementwise/elementwise.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr auto kAbs = Elementwise::of<math::Abs>(kOrderedTypes);
constexpr auto kNeg = Elementwise::of<math::Neg>(kNumberTypes | kComplexTypes);
constexpr auto kSign = Elementwise::of<math::Sign>(kOrderedTypes);
constexpr auto kSqrt = Elementwise::of<math::Sqrt>(kRealTypes);
constexpr auto kRsqrt = Elementwise::of<math::Rsqrt>(kRealTypes);
constexpr auto kLog = Elementwise::of<math::Log>(kRealTypes);
constexpr auto kExp = Elementwise::of<math::Exp>(kRealTypes);
constexpr auto kSin = Elementwise::of<math::Sin>(kRealTypes);
constexpr auto kCos = Elementwise::of<math::Cos>(kRealTypes);
constexpr auto kTanh = Elementwise::of<math::Tanh>(kRealTypes);
constexpr auto kClamp = Elementwise::of<math::Clamp>(kNumberTypes).promoting_parameters();
constexpr auto kClampMin = Elementwise::of<math::ClampMin>(kNumberTypes).promoting_parameters();
constexpr auto kClampMax = Elementwise::of<math::ClampMax>(kNumberTypes).promoting_parameters();
constexpr auto kThreshold = Elementwise::of<math::Threshold>(kNumberTypes);

void plan_clamp(Plan& plan, const Tensor& self, const std::optional<Tensor>& lowest,
                const std::optional<Tensor>& highest, const Tensor& out) {
  if (lowest && highest) return kClamp(plan, self, *lowest, *highest, out);
  if (lowest) return kClampMin(plan, self, *lowest, out);
  if (highest) return kClampMax(plan, self, *highest, out);
  refuse("clipValueMinOptional and clipValueMaxOptional are both null; pass at least one");
}

}  // namespace

aclnnStatus aclnnAbsGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnAbs", kAbs, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAbs)

aclnnStatus aclnnNegGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnNeg", kNeg, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNeg)

aclnnStatus aclnnInplaceNegGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceNeg", in_place(kNeg), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceNeg)

aclnnStatus aclnnSignGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSign", kSign, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSign)

aclnnStatus aclnnSqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSqrt", kSqrt, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSqrt)

aclnnStatus aclnnInplaceSqrtGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceSqrt", in_place(kSqrt), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceSqrt)

aclnnStatus aclnnRsqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRsqrt", kRsqrt, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRsqrt)

aclnnStatus aclnnInplaceRsqrtGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceRsqrt", in_place(kRsqrt), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceRsqrt)

aclnnStatus aclnnLogGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnLog", kLog, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLog)

aclnnStatus aclnnInplaceLogGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceLog", in_place(kLog), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLog)

aclnnStatus aclnnExpGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnExp", kExp, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnExp)

aclnnStatus aclnnInplaceExpGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceExp", in_place(kExp), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceExp)

aclnnStatus aclnnSinGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnSin", kSin, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSin)

aclnnStatus aclnnInplaceSinGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceSin", in_place(kSin), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceSin)

aclnnStatus aclnnCosGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnCos", kCos, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCos)

aclnnStatus aclnnInplaceCosGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceCos", in_place(kCos), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceCos)

aclnnStatus aclnnTanhGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTanh", kTanh, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTanh)

aclnnStatus aclnnInplaceTanhGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceTanh", in_place(kTanh), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceTanh)

aclnnStatus aclnnClampGetWorkspaceSize(const aclTensor* self, const aclScalar* clipValueMinOptional,
                                       const aclScalar* clipValueMaxOptional, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnClamp", plan_clamp, {workspaceSize, executor}, In{"self", self},
                 Optional(ScalarIn{"clipValueMinOptional", clipValueMinOptional}),
                 Optional(ScalarIn{"clipValueMaxOptional", clipValueMaxOptional}), Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnClamp)

aclnnStatus aclnnClampMinGetWorkspaceSize(const aclTensor* self, const aclScalar* clipValueMin,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnClampMin", kClampMin, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"clipValueMin", clipValueMin}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnClampMin)

aclnnStatus aclnnClampMaxGetWorkspaceSize(const aclTensor* self, const aclScalar* clipValueMax,
                                          aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnClampMax", kClampMax, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"clipValueMax", clipValueMax}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnClampMax)

aclnnStatus aclnnInplaceClampMaxGetWorkspaceSize(aclTensor* selfRef, const aclScalar* clipValueMax,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceClampMax", in_place(kClampMax), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"clipValueMax", clipValueMax});
}
FOOTHILL_PHASE_TWO(aclnnInplaceClampMax)

aclnnStatus aclnnThresholdGetWorkspaceSize(const aclTensor* self, const aclScalar* threshold,
                                           const aclScalar* value, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnThreshold", kThreshold, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"threshold", threshold}, ScalarIn{"value", value}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnThreshold)

aclnnStatus aclnnInplaceThresholdGetWorkspaceSize(aclTensor* selfRef, const aclScalar* threshold,
                                                  const aclScalar* value, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnInplaceThreshold", in_place(kThreshold), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"threshold", threshold},
                 ScalarIn{"value", value});
}
FOOTHILL_PHASE_TWO(aclnnInplaceThreshold)
