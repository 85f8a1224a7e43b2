// Functions of one tensor, but for activations.
#include <cmath>
#include <limits>

#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_acos.h"
#include "aclnnop/aclnn_acosh.h"
#include "aclnnop/aclnn_angle_v2.h"
#include "aclnnop/aclnn_asin.h"
#include "aclnnop/aclnn_asinh.h"
#include "aclnnop/aclnn_atan.h"
#include "aclnnop/aclnn_atanh.h"
#include "aclnnop/aclnn_clamp.h"
#include "aclnnop/aclnn_clamp_tensor.h"
#include "aclnnop/aclnn_cos.h"
#include "aclnnop/aclnn_cosh.h"
#include "aclnnop/aclnn_erf.h"
#include "aclnnop/aclnn_erfc.h"
#include "aclnnop/aclnn_erfinv.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_exp2.h"
#include "aclnnop/aclnn_expm1.h"
#include "aclnnop/aclnn_log.h"
#include "aclnnop/aclnn_log10.h"
#include "aclnnop/aclnn_log1p.h"
#include "aclnnop/aclnn_log2.h"
#include "aclnnop/aclnn_logit.h"
#include "aclnnop/aclnn_nan_to_num.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_rsqrt.h"
#include "aclnnop/aclnn_sign.h"
#include "aclnnop/aclnn_sin.h"
#include "aclnnop/aclnn_sinc.h"
#include "aclnnop/aclnn_sinh.h"
#include "aclnnop/aclnn_sqrt.h"
#include "aclnnop/aclnn_tan.h"
#include "aclnnop/aclnn_tanh.h"
#include "aclnnop/aclnn_threshold.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

void plan_clamp(Plan& plan, const Tensor& self, const std::optional<Tensor>& lowest,
                const std::optional<Tensor>& highest, const Tensor& out) {
  if (lowest && highest) return kClamp(plan, self, *lowest, *highest, out);
  if (lowest) return kClampMin(plan, self, *lowest, out);
  if (highest) return kClampMax(plan, self, *highest, out);
  refuse("clipValueMinOptional and clipValueMaxOptional are both null; pass at least one");
}

void plan_clamp_by_tensors(Plan& plan, const Tensor& self, const std::optional<Tensor>& lowest,
                           const std::optional<Tensor>& highest, const Tensor& out) {
  if (lowest && highest) return kClampBetween(plan, self, *lowest, *highest, out);
  if (lowest) return kMaximum(plan, self, *lowest, out);
  if (highest) return kMinimum(plan, self, *highest, out);
  refuse("minOptional and maxOptional are both null; pass at least one");
}

void plan_logit(Plan& plan, const Tensor& self, double eps, const Tensor& out) {
  kLogit(plan, self, scalar_named("eps", eps), out);
}

void plan_nan_to_num(Plan& plan, const Tensor& self, float nan, float posinf, float neginf,
                     const Tensor& out) {
  require_dtype(self, kOrderedTypes);
  if (!kFloats.contains(self.dtype)) return kTrunc(plan, self, out);
  // The largest double, which is PyTorch's default, overflows on its way here.
  const auto replacement = [&](const char* name, double value) {
    const bool overflowed = self.dtype == DType::kF64 && std::isinf(value);
    return scalar_named(
        name, overflowed ? std::copysign(std::numeric_limits<double>::max(), value) : value);
  };
  kNanToNum(plan, self, scalar_named("nan", nan), replacement("posinf", posinf),
            replacement("neginf", neginf), out);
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

aclnnStatus aclnnAcosGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAcos", kAcos, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAcos)

aclnnStatus aclnnInplaceAcosGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceAcos", in_place(kAcos), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAcos)

aclnnStatus aclnnAcoshGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAcosh", kAcosh, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAcosh)

aclnnStatus aclnnInplaceAcoshGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceAcosh", in_place(kAcosh), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAcosh)

aclnnStatus aclnnAsinGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAsin", kAsin, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAsin)

aclnnStatus aclnnInplaceAsinGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceAsin", in_place(kAsin), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAsin)

aclnnStatus aclnnAsinhGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAsinh", kAsinh, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAsinh)

aclnnStatus aclnnInplaceAsinhGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceAsinh", in_place(kAsinh), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAsinh)

aclnnStatus aclnnAtanGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAtan", kAtan, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAtan)

aclnnStatus aclnnInplaceAtanGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceAtan", in_place(kAtan), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAtan)

aclnnStatus aclnnAtanhGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAtanh", kAtanh, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAtanh)

aclnnStatus aclnnInplaceAtanhGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceAtanh", in_place(kAtanh), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAtanh)

aclnnStatus aclnnCoshGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnCosh", kCosh, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCosh)

aclnnStatus aclnnInplaceCoshGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceCosh", in_place(kCosh), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceCosh)

aclnnStatus aclnnSinhGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSinh", kSinh, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSinh)

aclnnStatus aclnnInplaceSinhGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceSinh", in_place(kSinh), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceSinh)

aclnnStatus aclnnTanGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnTan", kTan, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTan)

aclnnStatus aclnnInplaceTanGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceTan", in_place(kTan), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceTan)

aclnnStatus aclnnErfGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnErf", kErf, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnErf)

aclnnStatus aclnnInplaceErfGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceErf", in_place(kErf), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceErf)

aclnnStatus aclnnErfcGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnErfc", kErfc, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnErfc)

aclnnStatus aclnnInplaceErfcGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceErfc", in_place(kErfc), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceErfc)

aclnnStatus aclnnErfinvGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnErfinv", kErfinv, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnErfinv)

aclnnStatus aclnnInplaceErfinvGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                               aclOpExecutor** executor) {
  return prepare("aclnnInplaceErfinv", in_place(kErfinv), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceErfinv)

aclnnStatus aclnnLog10GetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLog10", kLog10, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLog10)

aclnnStatus aclnnInplaceLog10GetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceLog10", in_place(kLog10), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLog10)

aclnnStatus aclnnLog2GetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLog2", kLog2, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLog2)

aclnnStatus aclnnInplaceLog2GetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceLog2", in_place(kLog2), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLog2)

aclnnStatus aclnnExpm1GetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnExpm1", kExpm1, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnExpm1)

aclnnStatus aclnnInplaceExpm1GetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceExpm1", in_place(kExpm1), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceExpm1)

aclnnStatus aclnnLog1pGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLog1p", kLog1p, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLog1p)

aclnnStatus aclnnInplaceLog1pGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnInplaceLog1p", in_place(kLog1p), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLog1p)

aclnnStatus aclnnExp2GetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnExp2", kExp2, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnExp2)

aclnnStatus aclnnInplaceExp2GetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceExp2", in_place(kExp2), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceExp2)

aclnnStatus aclnnSincGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSinc", kSinc, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSinc)

aclnnStatus aclnnInplaceSincGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceSinc", in_place(kSinc), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceSinc)

aclnnStatus aclnnLogitGetWorkspaceSize(const aclTensor* self, double eps, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLogit", plan_logit, {workspaceSize, executor}, In{"self", self}, eps,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogit)

aclnnStatus aclnnNanToNumGetWorkspaceSize(const aclTensor* self, float nan, float posinf,
                                          float neginf, aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare("aclnnNanToNum", plan_nan_to_num, {workspaceSize, executor}, In{"self", self}, nan,
                 posinf, neginf, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNanToNum)

aclnnStatus aclnnInplaceNanToNumGetWorkspaceSize(aclTensor* selfRef, float nan, float posinf,
                                                 float neginf, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceNanToNum", in_place(plan_nan_to_num), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, nan, posinf, neginf);
}
FOOTHILL_PHASE_TWO(aclnnInplaceNanToNum)

aclnnStatus aclnnAngleV2GetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAngleV2", kAngle, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAngleV2)

aclnnStatus aclnnClampTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* minOptional,
                                             const aclTensor* maxOptional, aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnClampTensor", plan_clamp_by_tensors, {workspaceSize, executor},
                 In{"self", self}, Optional(In{"minOptional", minOptional}),
                 Optional(In{"maxOptional", maxOptional}), Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnClampTensor)

aclnnStatus aclnnClampMinTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* min,
                                                aclTensor* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnClampMinTensor", kMaximum, {workspaceSize, executor}, In{"self", self},
                 In{"min", min}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnClampMinTensor)

aclnnStatus aclnnInplaceClampMinTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* min,
                                                       uint64_t* workspaceSize,
                                                       aclOpExecutor** executor) {
  return prepare("aclnnInplaceClampMinTensor", in_place(kMaximum), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"min", min});
}
FOOTHILL_PHASE_TWO(aclnnInplaceClampMinTensor)

aclnnStatus aclnnClampMaxTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* max,
                                                aclTensor* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnClampMaxTensor", kMinimum, {workspaceSize, executor}, In{"self", self},
                 In{"max", max}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnClampMaxTensor)

aclnnStatus aclnnInplaceClampMaxTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* max,
                                                       uint64_t* workspaceSize,
                                                       aclOpExecutor** executor) {
  return prepare("aclnnInplaceClampMaxTensor", in_place(kMinimum), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"max", max});
}
FOOTHILL_PHASE_TWO(aclnnInplaceClampMaxTensor)
