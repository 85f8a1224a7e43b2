#include "math/formula_list.h"
#include "ops/elementwise/planners.h"

namespace foothill::ops {

// Unlike Elementwise, this rounds the operands to a promoted type of 16 bits, as PyTorch does.
void plan_remainder(PlanBuilder builder, const Tensor& self, const Tensor& other,
                    const Tensor& out) {
  constexpr DTypeSet kComputable = kIndexTypes | kFloats;
  const DType dtype = promoted_dtype(self, other);
  if (!kComputable.contains(dtype)) {
    refuse("{} ({}) and {} ({}) promote to dtype {}; that must be {}", self.name, name(self.dtype),
           other.name, name(other.dtype), name(dtype), to_string(kComputable));
  }
  require_castable(dtype, out);
  require_broadcast_shape(out, self, other);
  for (View& input : builder.add(Map{Formula::kRemainder, dtype}, out, self, other).inputs) {
    input.layout.broadcast_to(out.shape());
    if (input.storage != View::Storage::kConstant) continue;
    input.constant = input.constant.to(dtype);
    input.dtype = dtype;
  }
}

}  // namespace foothill::ops
