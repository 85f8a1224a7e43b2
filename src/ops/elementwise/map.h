#pragma once

#include "math/formula_list.h"
#include "ops/common/operator.h"

namespace foothill::ops {

// Makes `input` an operand of a Map of this dtype and shape. A scalar is rounded to the dtype.
inline void fit_operand(View& input, DType dtype, const Dims& shape) {
  input.layout.broadcast_to(shape);
  if (input.storage != View::Storage::kConstant) return;
  input.constant = input.constant.to(dtype);
  input.dtype = dtype;
}

// Checks that `out` can take the result, and adds the step.
inline void add_unary(Plan& plan, Map map, const Tensor& self, const Tensor& out) {
  require_castable(map.dtype, out);
  require_same_shape(out, self);
  plan.add(map, out, self);
}

inline void add_binary(Plan& plan, Map map, const Tensor& a, const Tensor& b, const Tensor& out) {
  require_castable(map.dtype, out);
  require_broadcast_shape(out, a, b);
  for (View& input : plan.add(map, out, a, b).inputs) fit_operand(input, map.dtype, out.shape());
}

// The type that a function of real numbers is computed in, so that its result is rounded only once.
inline DType floating_dtype(const Tensor& self, const Tensor& out) {
  if (category(self.dtype) < Category::kFloat) return DType::kF32;
  return self.dtype == out.dtype ? self.dtype : computed(self.dtype);
}

}  // namespace foothill::ops
