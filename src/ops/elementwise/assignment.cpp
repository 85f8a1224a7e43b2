// Casts, copies and fills.
#include "math/formula.h"
#include "ops/common/pieces.h"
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

void plan_cast(PlanBuilder builder, const Tensor& self, DType dtype, const Tensor& out) {
  if (dtype != out.dtype) refuse("dtype is {}; it must be out's, {}", name(dtype), name(out.dtype));
  require_same_shape(out, self);
  builder.add(Copy{}, out, self);
}

void plan_fill(PlanBuilder builder, const Tensor& self, const Tensor& value) {
  require_dtype(self, kElementTypes);
  builder.add(Copy{}, self, View::of_constant(fill_value(value, self), self.shape()));
}

void plan_masked_fill(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                      const Tensor& value) {
  const DType lanes = math::lane_dtype(self.dtype);
  builder.add(Map{Formula::kMaskedFill, lanes, {fill_value(value, self).to(lanes)}}, self, self,
              broadcast_input(mask, self.shape(), "selfRef's shape"));
}

void plan_one(PlanBuilder builder, const Tensor& self) {
  plan_fill(builder, self, scalar_named("one", int64_t{1}));
}

void plan_fill_from_tensor(PlanBuilder builder, const Tensor& self, const Tensor& value) {
  plan_copy(builder, self, with_view(value, only_element(value)));
}

void plan_masked_fill_from_tensor(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                                  const Tensor& value) {
  const View element = builder.empty(self.dtype, {});
  builder.add(Copy{}, element, only_element(value));
  builder.add(Map{Formula::kWhere, math::lane_dtype(self.dtype)}, self,
              broadcast_input(mask, self.shape(), "selfRef's shape"),
              broadcast(element, self.shape()), self);
}

void plan_copy(PlanBuilder builder, const Tensor& self, const Tensor& source) {
  require_dtype(self, kElementTypes);
  require_dtype(source, kElementTypes);
  if (source.shape() == self.shape()) {
    builder.add(Copy{}, self, source);
  } else {
    builder.add(Copy{}, self, broadcast_input(source, self.shape(), "selfRef's shape"));
  }
}

void plan_zero(PlanBuilder builder, const Tensor& self) {
  plan_fill(builder, self, {"zero", Scalar()});
}

}  // namespace foothill::ops
