// Operators that replace the values beyond some limit.
#include <cmath>
#include <limits>

#include "aclnnop/aclnn_clamp.h"
#include "aclnnop/aclnn_clamp_tensor.h"
#include "aclnnop/aclnn_nan_to_num.h"
#include "aclnnop/aclnn_threshold.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr Elementwise kClampBetween(Formula::kClampBetween, kOrderedTypes);
constexpr Elementwise kNanToNum(Formula::kNanToNum, kFloats);
constexpr auto kClamp = Elementwise(Formula::kClamp, kNumberTypes).promoting_parameters();
constexpr Elementwise kThreshold(Formula::kThreshold, kNumberTypes);

void plan_clamp(Plan& plan, const Tensor& self, const MaybeTensor& lowest,
                const MaybeTensor& highest, const Tensor& out) {
  if (lowest && highest) return kClamp(plan, self, *lowest, *highest, out);
  if (lowest) return kClampMin(plan, self, *lowest, out);
  if (highest) return kClampMax(plan, self, *highest, out);
  refuse("clipValueMinOptional and clipValueMaxOptional are both null; pass at least one");
}

void plan_clamp_by_tensors(Plan& plan, const Tensor& self, const MaybeTensor& lowest,
                           const MaybeTensor& highest, const Tensor& out) {
  if (lowest && highest) return kClampBetween(plan, self, *lowest, *highest, out);
  if (lowest) return kMaximum(plan, self, *lowest, out);
  if (highest) return kMinimum(plan, self, *highest, out);
  refuse("minOptional and maxOptional are both null; pass at least one");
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
