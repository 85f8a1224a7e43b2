#pragma once

#include "ops/common/operator.h"

namespace foothill::ops {

// Makes `input` an operand of a Map of this dtype and shape. A scalar is rounded to the dtype.
inline View map_operand(const Tensor& input, DType dtype, const Dims& shape) {
  if (input.is_scalar()) return View::of_constant(input.constant.to(dtype), shape);
  View view = input;
  view.layout.broadcast_to(shape);
  return view;
}

// Checks that `out` can take the result, and adds the step.
inline void add_unary(Plan& plan, Map map, const Tensor& self, const Tensor& out) {
  require_castable(map.dtype, out);
  require_same_shape(out, self);
  plan.add(map, out, self);
}

inline void add_binary(Plan& plan, Map map, const Tensor& a, const Tensor& b, const Tensor& out) {
  require_castable(map.dtype, out);
  const Dims shape = broadcast_shape(a, b);
  require_shape(out, shape, "the operands' broadcast shape");
  plan.add(map, out, map_operand(a, map.dtype, shape), map_operand(b, map.dtype, shape));
}

// The type that a function of real numbers is computed in, so that its result is rounded only once.
inline DType floating_dtype(const Tensor& self, const Tensor& out) {
  if (category(self.dtype) < Category::kFloat) return DType::kF32;
  return self.dtype == out.dtype ? self.dtype : computed(self.dtype);
}

}  // namespace foothill::ops
