// Activation functions, and the linear units that they gate.
#include "aclnnop/aclnn_elu.h"
#include "aclnnop/aclnn_geglu.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_hardsigmoid.h"
#include "aclnnop/aclnn_hardswish.h"
#include "aclnnop/aclnn_leaky_relu.h"
#include "aclnnop/aclnn_relu.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_silu.h"
#include "aclnnop/aclnn_softplus.h"
#include "aclnnop/aclnn_swi_glu.h"
#include "ops/elementwise/elementwise.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr auto kSigmoid = Elementwise::of<math::Sigmoid>(kRealTypes);
constexpr auto kRelu = Elementwise::of<math::Relu>(kNumberTypes);
constexpr auto kSilu = Elementwise::of<math::Silu>(kFloats);
constexpr auto kSwiGlu = Elementwise::of<math::SwiGlu>(kFloats);
constexpr auto kGelu = Elementwise::of<math::Gelu>(kFloats);
constexpr auto kTanhGelu = Elementwise::of<math::TanhGelu>(kFloats);
constexpr auto kLeakyRelu = Elementwise::of<math::LeakyRelu>(kFloats);
constexpr auto kElu = Elementwise::of<math::Elu>(kFloats);
constexpr auto kHardsigmoid = Elementwise::of<math::Hardsigmoid>(kFloats);
constexpr auto kHardswish = Elementwise::of<math::Hardswish>(kFloats);
constexpr auto kSoftplus = Elementwise::of<math::Softplus>(kFloats);

bool asks_for_tanh(int64_t approximate) {
  if (approximate != 0 && approximate != 1) {
    refuse("approximate is {}; it must be 0 (erf) or 1 (tanh)", approximate);
  }
  return approximate == 1;
}

void plan_gelu(Plan& plan, const Tensor& self, int64_t approximate, const Tensor& out) {
  (asks_for_tanh(approximate) ? kTanhGelu : kGelu)(plan, self, out);
}

std::array<Tensor, 2> halves_of(const Tensor& whole, int64_t dim) {
  require_dtype(whole, kFloats);
  require_rank(whole, 1, kUsualMaxRank);
  const size_t cut = wrap_dim(dim, whole);
  const int64_t size = whole.shape()[cut];
  if (size % 2 != 0) {
    refuse("{} has size {} along dim {}; it must be even, to be cut in two", whole.name, size, dim);
  }
  std::array halves{whole, whole};
  static_cast<View&>(halves[0]) = sliced(whole, cut, 0, size / 2);
  static_cast<View&>(halves[1]) = sliced(whole, cut, size / 2, size / 2);
  return halves;
}

void require_like_half(const Tensor& out, const Tensor& half) {
  require_same_dtype(out, half);
  require_shape(out, half.shape(), "the shape of half of the input");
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

}  // namespace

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
