// Casts, copies and fills.
#include "math/formula.h"
#include "ops/common/assembly.h"
#include "ops/elementwise/planners.h"

namespace foothill::ops {
namespace {

View only_element(const Tensor& value) {
  require_dtype(value, kElementTypes);
  if (value.count() != 1) {
    refuse("value has shape {}; it must have one element", to_string(value.shape()));
  }
  return squeezed(value);
}

}  // namespace

void plan_cast(Plan& plan, const Tensor& self, DType dtype, const Tensor& out) {
  if (dtype != out.dtype) refuse("dtype is {}; it must be out's, {}", name(dtype), name(out.dtype));
  require_same_shape(out, self);
  plan.add(Copy{}, out, self);
}

void plan_fill(Plan& plan, const Tensor& self, const Tensor& value) {
  require_dtype(self, kElementTypes);
  plan.add(Copy{}, self, View::of_constant(fill_value(value, self), self.shape()));
}

void plan_masked_fill(Plan& plan, const Tensor& self, const Tensor& mask, const Tensor& value) {
  const DType lanes = math::lane_dtype(self.dtype);
  plan.add(Map{Formula::kMaskedFill, lanes, {fill_value(value, self).to(lanes)}}, self, self,
           broadcast_input(mask, self.shape(), "selfRef's shape"));
}

void plan_one(Plan& plan, const Tensor& self) {
  plan_fill(plan, self, scalar_named("one", int64_t{1}));
}

void plan_fill_from_tensor(Plan& plan, const Tensor& self, const Tensor& value) {
  plan_copy(plan, self, with_view(value, only_element(value)));
}

void plan_masked_fill_from_tensor(Plan& plan, const Tensor& self, const Tensor& mask,
                                  const Tensor& value) {
  const View element = plan.temporary(self.dtype, {});
  plan.add(Copy{}, element, only_element(value));
  plan.add(Map{Formula::kWhere, math::lane_dtype(self.dtype)}, self,
           broadcast_input(mask, self.shape(), "selfRef's shape"), broadcast(element, self.shape()),
           self);
}

void plan_copy(Plan& plan, const Tensor& self, const Tensor& source) {
  require_dtype(self, kElementTypes);
  require_dtype(source, kElementTypes);
  if (source.shape() == self.shape()) {
    plan.add(Copy{}, self, source);
  } else {
    plan.add(Copy{}, self, broadcast_input(source, self.shape(), "selfRef's shape"));
  }
}

void plan_zero(Plan& plan, const Tensor& self) { plan_fill(plan, self, {"zero", Scalar()}); }

}  // namespace foothill::ops
