// The gradients of activation functions.
#include "aclnnop/aclnn_elu_backward.h"
#include "aclnnop/aclnn_fast_gelu.h"
#include "aclnnop/aclnn_gelu_backward.h"
#include "aclnnop/aclnn_gelu_backward_v2.h"
#include "aclnnop/aclnn_glu_backward.h"
#include "aclnnop/aclnn_hardshrink_backward.h"
#include "aclnnop/aclnn_hardsigmoid_backward.h"
#include "aclnnop/aclnn_hardswish_backward.h"
#include "aclnnop/aclnn_hardtanh_backward.h"
#include "aclnnop/aclnn_leaky_relu_backward.h"
#include "aclnnop/aclnn_log_sigmoid_backward.h"
#include "aclnnop/aclnn_logit_grad.h"
#include "aclnnop/aclnn_mish_backward.h"
#include "aclnnop/aclnn_prelu_backward.h"
#include "aclnnop/aclnn_sigmoid_backward.h"
#include "aclnnop/aclnn_silu_backward.h"
#include "aclnnop/aclnn_softplus_backward.h"
#include "aclnnop/aclnn_softshrink_backward.h"
#include "aclnnop/aclnn_tanh_backward.h"
#include "aclnnop/aclnn_threshold_backward.h"
#include "ops/elementwise/activation.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr Elementwise kThresholdBackward(Formula::kThresholdBackward, kNumberTypes);
constexpr Elementwise kTanhBackward(Formula::kTanhBackward, kFloats);
constexpr Elementwise kSigmoidBackward(Formula::kSigmoidBackward, kFloats);
constexpr Elementwise kSiluBackward(Formula::kSiluBackward, kFloats);
constexpr Elementwise kFastGeluBackward(Formula::kFastGeluBackward, kFloats);
constexpr Elementwise kGeluBackward(Formula::kGeluBackward, kFloats);
constexpr Elementwise kTanhGeluBackward(Formula::kTanhGeluBackward, kFloats);
constexpr Elementwise kHardtanhBackward(Formula::kHardtanhBackward, kFloats);
constexpr Elementwise kHardsigmoidBackward(Formula::kHardsigmoidBackward, kFloats);
constexpr Elementwise kHardswishBackward(Formula::kHardswishBackward, kFloats);
constexpr Elementwise kShrinkBackward(Formula::kShrinkBackward, kFloats);
constexpr Elementwise kPreluBackward(Formula::kPreluBackward, kFloats);
constexpr Elementwise kPreluSlopeBackward(Formula::kPreluSlopeBackward, kFloats);
constexpr Elementwise kEluDerivative(Formula::kEluDerivative, kFloats);
constexpr Elementwise kEluDerivativeOfResult(Formula::kEluDerivativeOfResult, kFloats);
constexpr Elementwise kSoftplusBackward(Formula::kSoftplusBackward, kFloats);
constexpr Elementwise kLogSigmoidBackward(Formula::kLogSigmoidBackward, kFloats);
constexpr Elementwise kMishBackward(Formula::kMishBackward, kFloats);
constexpr Elementwise kGluGateBackward(Formula::kGluGateBackward, kFloats);
constexpr Elementwise kLogitBackward(Formula::kLogitBackward, kFloats);

void plan_gelu_backward(Plan& plan, const Tensor& grad, const Tensor& self,
                        std::string_view approximate, const Tensor& out) {
  if (approximate != "none" && approximate != "tanh") {
    refuse("approximate is '{}'; it must be 'none' or 'tanh'", approximate);
  }
  (approximate == "tanh" ? kTanhGeluBackward : kGeluBackward)(plan, grad, self, out);
}

// The result has the input's sign, unless the slope is negative.
void plan_leaky_relu_backward(Plan& plan, const Tensor& grad, const Tensor& self,
                              const Tensor& slope, bool self_is_result, const Tensor& out) {
  if (real_value(slope) < 0 && self_is_result) {
    refuse("negativeSlope is {}; with selfIsResult it must be at least 0", real_value(slope));
  }
  kPreluBackward(plan, grad, self, slope, out);
}

void plan_elu_backward(Plan& plan, const Tensor& grad, const Tensor& alpha, const Tensor& scale,
                       const Tensor& input_scale, bool is_result, const Tensor& self,
                       const Tensor& out) {
  require_dtype(grad, kFloats);
  require_same_dtype(self, grad);
  const Tensor derivative = standing_for(self, plan.temporary(computed(self.dtype), self.shape()));
  (is_result ? kEluDerivativeOfResult : kEluDerivative)(plan, self, alpha, scale, input_scale,
                                                        derivative);
  kMul(plan, grad, derivative, out);
}

void plan_log_sigmoid_backward(Plan& plan, const Tensor& grad, const Tensor& self,
                               const MaybeTensor& /*buffer*/, const Tensor& out) {
  kLogSigmoidBackward(plan, grad, self, out);
}

void plan_logit_backward(Plan& plan, const Tensor& self, const Tensor& grad, double eps,
                         const Tensor& out) {
  kLogitBackward(plan, self, grad, scalar_named("eps", eps), out);
}

void plan_glu_backward(Plan& plan, const Tensor& grad, const Tensor& self, int64_t dim,
                       const Tensor& out) {
  const auto [linear, gate] = halves_of(self, dim);
  require_like_half(grad, gate);
  require_like(out, self);
  const auto [linear_out, gate_out] = halves_of(out, dim);
  kGlu(plan, grad, gate, linear_out);
  kGluGateBackward(plan, grad, linear, gate, gate_out);
}

void plan_prelu_backward(Plan& plan, const Tensor& grad, const Tensor& self, const Tensor& weight,
                         const Tensor& self_out, const Tensor& weight_out) {
  const Tensor slopes = slopes_for(self, weight);
  require_like(grad, self);
  require_like(self_out, self);
  require_like(weight_out, weight);
  const Tensor terms = standing_for(self, plan.temporary(computed(self.dtype), self.shape()));
  kPreluSlopeBackward(plan, grad, self, terms);
  kPreluBackward(plan, grad, self, slopes, self_out);
  const bool is_shared = slopes.rank() == 0;
  plan.add(Reduce{Reduce::Kind::kSum, terms.dtype, self.rank() - (is_shared ? 0 : 1)},
           squeezed(weight_out), is_shared ? View(terms) : with_dim_moved(terms, 1, 0));
}

}  // namespace

aclnnStatus aclnnThresholdBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                   const aclTensor* self,
                                                   const aclScalar* threshold, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnThresholdBackward", kThresholdBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, ScalarIn{"threshold", threshold},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnThresholdBackward)

aclnnStatus aclnnGeluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                              aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnGeluBackward", kTanhGeluBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGeluBackward)

aclnnStatus aclnnGeluBackwardV2GetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                                char* approximate, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnGeluBackwardV2", plan_gelu_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, TextIn{"approximate", approximate},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGeluBackwardV2)

aclnnStatus aclnnTanhBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* output,
                                              aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnTanhBackward", kTanhBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"output", output}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTanhBackward)

aclnnStatus aclnnSigmoidBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                 const aclTensor* output, aclTensor* out,
                                                 uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnSigmoidBackward", kSigmoidBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"output", output}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSigmoidBackward)

aclnnStatus aclnnSiluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                              aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnSiluBackward", kSiluBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSiluBackward)

aclnnStatus aclnnFastGeluBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                  const aclTensor* self, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnFastGeluBackward", kFastGeluBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnFastGeluBackward)

aclnnStatus aclnnHardswishBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                   const aclTensor* self, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnHardswishBackward", kHardswishBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardswishBackward)

aclnnStatus aclnnHardsigmoidBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                     const aclTensor* self, aclTensor* out,
                                                     uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnHardsigmoidBackward", kHardsigmoidBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardsigmoidBackward)

aclnnStatus aclnnMishBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                              aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare("aclnnMishBackward", kMishBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMishBackward)

aclnnStatus aclnnHardtanhBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                  const aclTensor* self, const aclScalar* min,
                                                  const aclScalar* max, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnHardtanhBackward", kHardtanhBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, ScalarIn{"min", min},
                 ScalarIn{"max", max}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardtanhBackward)

aclnnStatus aclnnSoftplusBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                  const aclTensor* self, const aclScalar* beta,
                                                  const aclScalar* threshold, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnSoftplusBackward", kSoftplusBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, ScalarIn{"beta", beta},
                 ScalarIn{"threshold", threshold}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSoftplusBackward)

aclnnStatus aclnnHardshrinkBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                    const aclTensor* self, const aclScalar* lambd,
                                                    aclTensor* out, uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnHardshrinkBackward", kShrinkBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, ScalarIn{"lambd", lambd},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnHardshrinkBackward)

aclnnStatus aclnnSoftshrinkBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                    const aclTensor* self, const aclScalar* lambd,
                                                    aclTensor* out, uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnSoftshrinkBackward", kShrinkBackward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, ScalarIn{"lambd", lambd},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSoftshrinkBackward)

aclnnStatus aclnnLeakyReluBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* self, const aclScalar* negativeSlope,
    bool selfIsResult, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnLeakyReluBackward", plan_leaky_relu_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self},
                 ScalarIn{"negativeSlope", negativeSlope}, selfIsResult, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLeakyReluBackward)

aclnnStatus aclnnEluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclScalar* alpha,
                                             const aclScalar* scale, const aclScalar* inputScale,
                                             bool isResult, const aclTensor* self, aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnEluBackward", plan_elu_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, ScalarIn{"alpha", alpha}, ScalarIn{"scale", scale},
                 ScalarIn{"inputScale", inputScale}, isResult, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnEluBackward)

aclnnStatus aclnnLogSigmoidBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                    const aclTensor* self,
                                                    const aclTensor* bufferOptional, aclTensor* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnLogSigmoidBackward", plan_log_sigmoid_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self},
                 Optional(In{"bufferOptional", bufferOptional}), Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogSigmoidBackward)

aclnnStatus aclnnLogitGradGetWorkspaceSize(const aclTensor* self, const aclTensor* gradOutput,
                                           double eps, aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare("aclnnLogitGrad", plan_logit_backward, {workspaceSize, executor}, In{"self", self},
                 In{"gradOutput", gradOutput}, eps, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogitGrad)

aclnnStatus aclnnGluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                             int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnGluBackward", plan_glu_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, dim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnGluBackward)

aclnnStatus aclnnPreluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                               const aclTensor* weight, aclTensor* gradInputOut,
                                               aclTensor* gradWeightOut, uint64_t* workspaceSize,
                                               aclOpExecutor** executor) {
  return prepare("aclnnPreluBackward", plan_prelu_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"self", self}, In{"weight", weight},
                 Out{"gradInputOut", gradInputOut}, Out{"gradWeightOut", gradWeightOut});
}
FOOTHILL_PHASE_TWO(aclnnPreluBackward)
