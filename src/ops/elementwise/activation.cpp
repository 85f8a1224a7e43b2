// Activation functions, and the linear units that they gate.
#include "ops/elementwise/activation.h"
#include "aclnnop/aclnn_add_relu.h"
#include "aclnnop/aclnn_celu.h"
#include "aclnnop/aclnn_elu.h"
#include "aclnnop/aclnn_fast_gelu.h"
#include "aclnnop/aclnn_geglu.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_glu.h"
#include "aclnnop/aclnn_hardshrink.h"
#include "aclnnop/aclnn_hardsigmoid.h"
#include "aclnnop/aclnn_hardswish.h"
#include "aclnnop/aclnn_hardtanh.h"
#include "aclnnop/aclnn_leaky_relu.h"
#include "aclnnop/aclnn_logsigmoid.h"
#include "aclnnop/aclnn_mish.h"
#include "aclnnop/aclnn_prelu.h"
#include "aclnnop/aclnn_relu.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_silu.h"
#include "aclnnop/aclnn_softplus.h"
#include "aclnnop/aclnn_softshrink.h"
#include "aclnnop/aclnn_swi_glu.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr Elementwise kHardtanh(Formula::kClamp, kNumberTypes);
constexpr Elementwise kSilu(Formula::kSilu, kFloats);
constexpr Elementwise kSwiGlu(Formula::kSwiGlu, kFloats);
constexpr Elementwise kFastGelu(Formula::kFastGelu, kFloats);
constexpr Elementwise kGelu(Formula::kGelu, kFloats);
constexpr Elementwise kTanhGelu(Formula::kTanhGelu, kFloats);
constexpr Elementwise kRelu(Formula::kRelu, kNumberTypes);
constexpr Elementwise kLeakyRelu(Formula::kLeakyRelu, kFloats);
constexpr Elementwise kElu(Formula::kElu, kFloats);
constexpr Elementwise kHardsigmoid(Formula::kHardsigmoid, kFloats);
constexpr Elementwise kHardswish(Formula::kHardswish, kFloats);
constexpr Elementwise kSoftplus(Formula::kSoftplus, kFloats);
constexpr Elementwise kAddRelu(Formula::kAddRelu, kFloats | kIndexTypes);
constexpr Elementwise kPrelu(Formula::kPrelu, kFloats);
constexpr Elementwise kLogSigmoid(Formula::kLogSigmoid, kFloats);
constexpr Elementwise kMish(Formula::kMish, kFloats);
constexpr Elementwise kHardshrink(Formula::kHardshrink, kFloats);
constexpr Elementwise kSoftshrink(Formula::kSoftshrink, kFloats);

bool asks_for_tanh(int64_t approximate) {
  if (approximate != 0 && approximate != 1) {
    refuse("approximate is {}; it must be 0 (erf) or 1 (tanh)", approximate);
  }
  return approximate == 1;
}

void plan_gelu(Plan& plan, const Tensor& self, int64_t approximate, const Tensor& out) {
  (asks_for_tanh(approximate) ? kTanhGelu : kGelu)(plan, self, out);
}

void plan_swiglu(Plan& plan, const Tensor& x, int64_t dim, const Tensor& out) {
  const auto [gate, linear] = halves_of(x, dim);
  require_like_half(out, gate);
  kSwiGlu(plan, gate, linear, out);
}

void plan_geglu(Plan& plan, const Tensor& self, int64_t dim, int64_t approximate,
                bool activate_left, const Tensor& out, const Tensor& gelu_out) {
  const auto [left, right] = halves_of(self, dim);
  require_like_half(out, left);
  require_like_half(gelu_out, left);
  const Formula gelu = asks_for_tanh(approximate) ? Formula::kTanhGelu : Formula::kGelu;
  const View gate = plan.temporary(computed(self.dtype), out.shape());
  plan.add(Map{gelu, gate.dtype}, gate, activate_left ? left : right);
  plan.add(Map{Formula::kMul, gate.dtype}, out, gate, activate_left ? right : left);
  plan.add(Copy{}, gelu_out, gate);
}

void plan_glu(Plan& plan, const Tensor& self, int64_t dim, const Tensor& out) {
  const auto [linear, gate] = halves_of(self, dim);
  require_like_half(out, gate);
  kGlu(plan, linear, gate, out);
}

void plan_celu(Plan& plan, const Tensor& self, const Tensor& alpha, const Tensor& out) {
  const double value = real_value(alpha);
  if (value == 0) refuse("alpha is 0; self is divided by it");
  kElu(plan, self, alpha, scalar_named("scale", 1.0), scalar_named("1 / alpha", 1 / value), out);
}

void plan_prelu(Plan& plan, const Tensor& self, const Tensor& weight, const Tensor& out) {
  const Tensor slopes = slopes_for(self, weight);
  require_same_dtype(out, self);
  kPrelu(plan, self, slopes, out);
}

void plan_log_sigmoid(Plan& plan, const Tensor& self, const Tensor& out,
                      const MaybeTensor& /*buffer*/) {
  kLogSigmoid(plan, self, out);
}

}  // namespace

std::array<Tensor, 2> ops::halves_of(const Tensor& whole, int64_t dim) {
  require_dtype(whole, kFloats);
  require_rank(whole, 1, kUsualMaxRank);
  const size_t cut = wrap_dim(dim, whole);
  const int64_t size = whole.shape()[cut];
  if (size % 2 != 0) {
    refuse("{} has size {} along dim {}; it must be even, to be cut in two", whole.name, size, dim);
  }
  return {standing_for(whole, sliced(whole, cut, 0, size / 2)),
          standing_for(whole, sliced(whole, cut, size / 2, size / 2))};
}

void ops::require_like_half(const Tensor& out, const Tensor& half) {
  require_same_dtype(out, half);
  require_shape(out, half.shape(), "the shape of half of the input");
}

Tensor ops::slopes_for(const Tensor& self, const Tensor& weight) {
  require_dtype(self, kFloats);
  require_same_dtype(weight, self);
  View slopes = squeezed(weight);
  if (slopes.rank() == 0) return standing_for(weight, slopes);
  if (slopes.rank() > 1 || self.rank() < 2 || slopes.count() != self.shape()[1]) {
    refuse(
        "weight has shape {}; it must hold one number, or one for each channel of self, whose "
        "shape is {}",
        to_string(weight.shape()), to_string(self.shape()));
  }
  while (slopes.rank() + 1 < self.rank()) slopes = unsqueezed(slopes, slopes.rank());
  return standing_for(weight, slopes);
}

aclnnStatus aclnnSigmoidGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSigmoid", kSigmoid, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSigmoid)

aclnnStatus aclnnInplaceSigmoidGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnInplaceSigmoid", in_place(kSigmoid), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceSigmoid)

aclnnStatus aclnnSiluGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSilu", kSilu, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSilu)

aclnnStatus aclnnFastGeluGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnFastGelu", kFastGelu, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFastGelu)

aclnnStatus aclnnReluGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRelu", kRelu, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRelu)

aclnnStatus aclnnInplaceReluGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceRelu", in_place(kRelu), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceRelu)

aclnnStatus aclnnLeakyReluGetWorkspaceSize(const aclTensor* self, const aclScalar* negativeSlope,
                                           aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnLeakyRelu", kLeakyRelu, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"negativeSlope", negativeSlope}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLeakyRelu)

aclnnStatus aclnnInplaceLeakyReluGetWorkspaceSize(aclTensor* selfRef,
                                                  const aclScalar* negativeSlope,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnInplaceLeakyRelu", in_place(kLeakyRelu), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"negativeSlope", negativeSlope});
}
FOOTHILL_PHASE_TWO(aclnnInplaceLeakyRelu)

aclnnStatus aclnnEluGetWorkspaceSize(const aclTensor* self, const aclScalar* alpha,
                                     const aclScalar* scale, const aclScalar* inputScale,
                                     aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnElu", kElu, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"alpha", alpha}, ScalarIn{"scale", scale},
                 ScalarIn{"inputScale", inputScale}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnElu)

aclnnStatus aclnnInplaceEluGetWorkspaceSize(aclTensor* selfRef, const aclScalar* alpha,
                                            const aclScalar* scale, const aclScalar* inputScale,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceElu", in_place(kElu), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"alpha", alpha}, ScalarIn{"scale", scale},
                 ScalarIn{"inputScale", inputScale});
}
FOOTHILL_PHASE_TWO(aclnnInplaceElu)

aclnnStatus aclnnHardsigmoidGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnHardsigmoid", kHardsigmoid, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardsigmoid)

aclnnStatus aclnnInplaceHardsigmoidGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnInplaceHardsigmoid", in_place(kHardsigmoid), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceHardsigmoid)

aclnnStatus aclnnHardswishGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnHardswish", kHardswish, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardswish)

aclnnStatus aclnnInplaceHardswishGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnInplaceHardswish", in_place(kHardswish), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceHardswish)

aclnnStatus aclnnSoftplusGetWorkspaceSize(const aclTensor* self, const aclScalar* beta,
                                          const aclScalar* threshold, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSoftplus", kSoftplus, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"beta", beta}, ScalarIn{"threshold", threshold}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSoftplus)

aclnnStatus aclnnGeluGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGelu", kTanhGelu, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGelu)

aclnnStatus aclnnGeluV2GetWorkspaceSize(const aclTensor* self, int64_t approximate, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGeluV2", plan_gelu, {workspaceSize, executor}, In{"self", self}, approximate,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGeluV2)

aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor* self, int64_t dim, int64_t approximate,
                                         bool activateLeft, aclTensor* out, aclTensor* geluOut,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGeGluV3", plan_geglu, {workspaceSize, executor}, In{"self", self}, dim,
                 approximate, activateLeft, Out{"out", out}, Out{"geluOut", geluOut});
}
FOOTHILL_PHASE_TWO(aclnnGeGluV3)

aclnnStatus aclnnSwiGluGetWorkspaceSize(const aclTensor* x, int64_t dim, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSwiGlu", plan_swiglu, {workspaceSize, executor}, In{"x", x}, dim,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSwiGlu)

aclnnStatus aclnnHardtanhGetWorkspaceSize(const aclTensor* self, const aclScalar* min,
                                          const aclScalar* max, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnHardtanh", kHardtanh, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"min", min}, ScalarIn{"max", max}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardtanh)

aclnnStatus aclnnInplaceHardtanhGetWorkspaceSize(aclTensor* selfRef, const aclScalar* min,
                                                 const aclScalar* max, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnInplaceHardtanh", in_place(kHardtanh), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"min", min}, ScalarIn{"max", max});
}
FOOTHILL_PHASE_TWO(aclnnInplaceHardtanh)

aclnnStatus aclnnCeluGetWorkspaceSize(const aclTensor* self, const aclScalar* alpha, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnCelu", plan_celu, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCelu)

aclnnStatus aclnnInplaceCeluGetWorkspaceSize(aclTensor* selfRef, const aclScalar* alpha,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceCelu", in_place(plan_celu), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"alpha", alpha});
}
FOOTHILL_PHASE_TWO(aclnnInplaceCelu)

aclnnStatus aclnnMishGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnMish", kMish, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMish)

aclnnStatus aclnnInplaceMishGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceMish", in_place(kMish), {workspaceSize, executor},
                 InOut{"selfRef", selfRef});
}
FOOTHILL_PHASE_TWO(aclnnInplaceMish)

aclnnStatus aclnnHardshrinkGetWorkspaceSize(const aclTensor* self, const aclScalar* lambd,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnHardshrink", kHardshrink, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"lambd", lambd}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardshrink)

aclnnStatus aclnnSoftshrinkGetWorkspaceSize(const aclTensor* self, const aclScalar* lambd,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnSoftshrink", kSoftshrink, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"lambd", lambd}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSoftshrink)

aclnnStatus aclnnLogSigmoidGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLogSigmoid", kLogSigmoid, {workspaceSize, executor}, In{"self", self},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogSigmoid)

aclnnStatus aclnnLogSigmoidForwardGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                                   const aclTensor* bufferOptional,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnLogSigmoidForward", plan_log_sigmoid, {workspaceSize, executor},
                 In{"self", self}, Out{"out", out}, Optional(In{"bufferOptional", bufferOptional}));
}
FOOTHILL_PHASE_TWO(aclnnLogSigmoidForward)

aclnnStatus aclnnGluGetWorkspaceSize(const aclTensor* self, int64_t dim, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGlu", plan_glu, {workspaceSize, executor}, In{"self", self}, dim,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGlu)

aclnnStatus aclnnPreluGetWorkspaceSize(const aclTensor* self, const aclTensor* weight,
                                       aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare("aclnnPrelu", plan_prelu, {workspaceSize, executor}, In{"self", self},
                 In{"weight", weight}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnPrelu)

aclnnStatus aclnnAddReluGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                         const aclScalar* alpha, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAddRelu", kAddRelu, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, ScalarIn{"alpha", alpha}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAddRelu)

aclnnStatus aclnnInplaceAddReluGetWorkspaceSize(aclTensor* selfRef, const aclTensor* other,
                                                const aclScalar* alpha, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnInplaceAddRelu", in_place(kAddRelu), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"other", other}, ScalarIn{"alpha", alpha});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAddRelu)
