// Operators on the elements that a mask selects.
#include "ops/common/indices.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

void plan_masked_select(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                        const DynamicTensor& out) {
  require_movable(self, out);
  const std::optional<Dims> shape = broadcast_shapes(self.shape(), mask.shape());
  if (!shape) {
    refuse("mask has shape {}; it must broadcast with self's, {}", to_string(mask.shape()),
           to_string(self.shape()));
  }
  require_shape(out, {checked_count(*shape, "mask")}, "room for every element");
  add_compress(builder, {out.size}, out, broadcast(mask, *shape), broadcast(self, *shape));
}

void plan_nonzero(PlanBuilder builder, const Tensor& self, const DynamicTensor& out) {
  // torch-npu reads a 0-dim tensor first, and leaves no room for a zero.
  if (self.rank() > 0 || out.shape() != Dims{0, 0}) {
    require_shape(out, {self.count(), std::ssize(self.shape())}, "a row for every element");
  }
  add_compress(builder, {out.size}, out, self);
}

void plan_nonzero_transposed(PlanBuilder builder, const Tensor& self, DynamicTensor& out) {
  out.dim = 1;
  require_shape(out, {std::ssize(self.shape()), self.count()}, "a column for every element");
  add_packed(builder, {out.size}, out, self);
}

void plan_masked_scatter(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                         const Tensor& source) {
  require_same_dtype(source, self);
  const View chosen = broadcast_input(mask, self.shape(), "selfRef's shape");
  const View flags = builder.flatten(builder.cast(chosen, DType::kBool));
  const View taken = reshaped(builder.cumsum(flags), self.shape()).value();
  // If source runs out, the fault names the element that is missing.
  if (source.count() == 0) return add_index_check(builder, taken, 1);
  builder.add(Map{Formula::kSub, DType::kI64}, taken, taken, filled(1, self.shape()));
  builder.add(Map{Formula::kClampMin, DType::kI64, {Scalar::of(int64_t{0})}}, taken, taken);
  const View values = builder.add_temporary(Gather{}, self.dtype, self.shape(), source, taken);
  builder.add(Map{Formula::kWhere, self.dtype}, self, chosen, values, self);
}

}  // namespace foothill::ops
