// Elementwise operators, and their in-place and Foreach forms. A planner expects the dtypes that
// operators.toml declares.
#pragma once

#include <string_view>

#include "ops/elementwise/rules.h"

namespace foothill::ops {

// activation.cpp
void plan_gelu(PlanBuilder builder, const Tensor& self, int64_t approximate, const Tensor& out);
void plan_swiglu(PlanBuilder builder, const Tensor& x, int64_t dim, const Tensor& out);
void plan_geglu(PlanBuilder builder, const Tensor& self, int64_t dim, int64_t approximate,
                bool activate_left, const Tensor& out, const Tensor& gelu_out);
void plan_glu(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& out);
void plan_elu(PlanBuilder builder, const Tensor& self, const Tensor& alpha, const Tensor& scale,
              const Tensor& input_scale, const Tensor& out);
void plan_hardsigmoid(PlanBuilder builder, const Tensor& self, const Tensor& out);
void plan_celu(PlanBuilder builder, const Tensor& self, const Tensor& alpha, const Tensor& out);
void plan_prelu(PlanBuilder builder, const Tensor& self, const Tensor& weight, const Tensor& out);

// arithmetic.cpp
void plan_outer(PlanBuilder builder, const Tensor& self, const Tensor& vec2, const Tensor& out);
void plan_reversed_sub(PlanBuilder builder, const Tensor& self, const Tensor& other,
                       const Tensor& alpha, const Tensor& out);
void plan_masked_scale(PlanBuilder builder, const Tensor& self, const Tensor& mask, double scale,
                       const Tensor& out);
void plan_complex(PlanBuilder builder, Formula coordinates, const Tensor& first,
                  const Tensor& second, const Tensor& out);
void plan_add(PlanBuilder builder, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out);
void plan_sub(PlanBuilder builder, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out);
void plan_power(PlanBuilder builder, const Tensor& self, const Tensor& exponent, const Tensor& out);
void plan_rounded_division(PlanBuilder builder, const Tensor& self, const Tensor& other,
                           int32_t mode, const Tensor& out);

// assignment.cpp
void plan_cast(PlanBuilder builder, const Tensor& self, DType dtype, const Tensor& out);
void plan_fill(PlanBuilder builder, const Tensor& self, const Tensor& value);
void plan_masked_fill(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                      const Tensor& value);
void plan_one(PlanBuilder builder, const Tensor& self);
void plan_fill_from_tensor(PlanBuilder builder, const Tensor& self, const Tensor& value);
void plan_masked_fill_from_tensor(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                                  const Tensor& value);
void plan_copy(PlanBuilder builder, const Tensor& self, const Tensor& source);
void plan_zero(PlanBuilder builder, const Tensor& self);

// clamp.cpp
void plan_clamp(PlanBuilder builder, const Tensor& self, const MaybeTensor& lowest,
                const MaybeTensor& highest, const Tensor& out);
void plan_clamp_by_tensors(PlanBuilder builder, const Tensor& self, const MaybeTensor& lowest,
                           const MaybeTensor& highest, const Tensor& out);
void plan_nan_to_num(PlanBuilder builder, const Tensor& self, float nan, float posinf, float neginf,
                     const Tensor& out);

// comparison.cpp
void plan_is_infinity(PlanBuilder builder, int sign, const Tensor& self, const Tensor& out);
void plan_is_close(PlanBuilder builder, const Tensor& self, const Tensor& other, double rtol,
                   double atol, bool equal_nan, const Tensor& out);
void plan_is_infinite(PlanBuilder builder, const Tensor& self, const Tensor& out);

// foreach.cpp
void plan_copy_to(PlanBuilder builder, const Tensor& source, const Tensor& out);
void plan_rounding(PlanBuilder builder, const Tensor& x, const Tensor& mode, const Tensor& out);
void plan_weighted(PlanBuilder builder, const Elementwise& rule, const Tensors& x1,
                   const Tensors& x2, const Tensors& x3, const Tensor& scalars, const Tensors& out);

// gradients.cpp
void plan_gelu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self,
                        std::string_view approximate, const Tensor& out);
void plan_leaky_relu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self,
                              const Tensor& slope, bool self_is_result, const Tensor& out);
void plan_elu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& alpha,
                       const Tensor& scale, const Tensor& input_scale, bool is_result,
                       const Tensor& self, const Tensor& out);
void plan_logit_backward(PlanBuilder builder, const Tensor& self, const Tensor& grad, double eps,
                         const Tensor& out);
void plan_glu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self, int64_t dim,
                       const Tensor& out);
void plan_prelu_backward(PlanBuilder builder, const Tensor& grad, const Tensor& self,
                         const Tensor& weight, const Tensor& self_out, const Tensor& weight_out);

// reciprocal.cpp
void plan_reciprocal(PlanBuilder builder, const Tensor& self, const Tensor& out);

// remainder.cpp
void plan_remainder(PlanBuilder builder, const Tensor& self, const Tensor& other,
                    const Tensor& out);

// unary.cpp
void plan_logit(PlanBuilder builder, const Tensor& self, double eps, const Tensor& out);
void plan_round_decimals(PlanBuilder builder, const Tensor& self, int64_t decimals,
                         const Tensor& out);
void plan_bitwise_not(PlanBuilder builder, const Tensor& self, const Tensor& out);

// foreach_device_scalar.cpp
void plan_with_device_scalar(PlanBuilder builder, Formula formula, const Tensors& x,
                             const Tensor& scalar, const Tensors& out);
void plan_with_device_alpha(PlanBuilder builder, Formula formula, const Tensors& x1,
                            const Tensors& x2, const Tensor& alpha, const Tensors& out);
void plan_with_device_weight(PlanBuilder builder, Formula formula, const Tensors& x1,
                             const Tensors& x2, const Tensors& x3, const Tensor& scalar,
                             const Tensors& out);
void plan_with_device_rounding(PlanBuilder builder, const Tensors& x, const Tensor& mode,
                               const Tensors& out);

}  // namespace foothill::ops
