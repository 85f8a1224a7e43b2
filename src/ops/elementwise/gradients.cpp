// The gradients of activation functions.
#include "ops/elementwise/activation.h"
#include "ops/elementwise/planners.h"

namespace foothill::ops {
namespace {

constexpr Elementwise kGeluBackward(Formula::kGeluBackward, kFloats);
constexpr Elementwise kPreluBackward(Formula::kPreluBackward, kFloats);
constexpr Elementwise kPreluSlopeBackward(Formula::kPreluSlopeBackward, kFloats);
constexpr Elementwise kEluDerivative(Formula::kEluDerivative, kFloats);
constexpr Elementwise kEluDerivativeOfResult(Formula::kEluDerivativeOfResult, kFloats);
constexpr Elementwise kGluGateBackward(Formula::kGluGateBackward, kFloats);
constexpr Elementwise kLogitBackward(Formula::kLogitBackward, kFloats);

}  // namespace

void plan_gelu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self,
                        std::string_view approximate, const Tensor& out) {
  if (approximate != "none" && approximate != "tanh") {
    refuse("approximate is '{}'; it must be 'none' or 'tanh'", approximate);
  }
  (approximate == "tanh" ? kTanhGeluBackward : kGeluBackward)(builder, grad, self, out);
}

// The forward result can stand in for the input, since it has the same sign unless slope < 0.
void plan_leaky_relu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self,
                              const Tensor& slope, bool self_is_result, const Tensor& out) {
  if (real_value(slope) < 0 && self_is_result) {
    refuse("negativeSlope is {}; with selfIsResult it must be at least 0", real_value(slope));
  }
  kPreluBackward(builder, grad, self, slope, out);
}

void plan_elu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& alpha,
                       const Tensor& scale, const Tensor& input_scale, bool is_result,
                       const Tensor& self, const Tensor& out) {
  require_same_dtype(self, grad);
  const Tensor derivative = with_view(self, builder.empty(computed(self.dtype), self.shape()));
  (is_result ? kEluDerivativeOfResult : kEluDerivative)(builder, self, alpha, scale, input_scale,
                                                        derivative);
  kMul(builder, grad, derivative, out);
}

void plan_logit_backward(PlanBuilder builder, const Tensor& self, const Tensor& grad, double eps,
                         const Tensor& out) {
  kLogitBackward(builder, self, grad, scalar_named("eps", eps), out);
}

void plan_glu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self, int64_t dim,
                       const Tensor& out) {
  const auto [linear, gate] = halves_of(self, dim);
  require_like_half(grad, gate);
  require_like(out, self);
  const auto [linear_out, gate_out] = halves_of(out, dim);
  kGlu(builder, grad, gate, linear_out);
  kGluGateBackward(builder, grad, linear, gate, gate_out);
}

void plan_prelu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self,
                         const Tensor& weight, const Tensor& self_out, const Tensor& weight_out) {
  const Tensor slopes = slopes_for(self, weight);
  require_like(grad, self);
  require_like(self_out, self);
  require_like(weight_out, weight);
  const Tensor terms = with_view(self, builder.empty(computed(self.dtype), self.shape()));
  kPreluSlopeBackward(builder, grad, self, terms);
  kPreluBackward(builder, grad, self, slopes, self_out);
  const bool is_shared = slopes.rank() == 0;
  builder.add(Reduce{Reduce::Kind::kSum, terms.dtype, self.rank() - (is_shared ? 0 : 1)},
              squeezed(weight_out), is_shared ? View(terms) : with_dim_moved(terms, 1, 0));
}

}  // namespace foothill::ops
