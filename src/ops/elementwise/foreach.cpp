// Planners that only Foreach operators use.
#include "ops/elementwise/foreach.h"

#include <utility>

#include "ops/elementwise/planners.h"

namespace foothill::ops {

void plan_copy_to(PlanBuilder builder, const Tensor& source, const Tensor& out) {
  require_same_shape(out, source);
  plan_copy(builder, out, source);
}

void plan_rounding(PlanBuilder builder, const Tensor& x, const Tensor& mode, const Tensor& out) {
  switch (mode.constant.as<int64_t>()) {
    case 1: return kRound(builder, x, out);
    case 2: return kFloor(builder, x, out);
    case 3: return kCeil(builder, x, out);
    case 5: return kTrunc(builder, x, out);
    case 7: return kFrac(builder, x, out);
    default:
      refuse(
          "roundMode is {}; it must be 1 (to even), 2 (down), 3 (up), 5 (towards zero) or 7 (the "
          "fraction)",
          to_string(mode.constant));
  }
}

// Addcmul or Addcdiv, with factors that are in device memory and so cannot be parameters.
void plan_weighted(PlanBuilder builder, const Elementwise& rule, const Tensors& x1,
                   const Tensors& x2, const Tensors& x3, const Tensor& scalars,
                   const Tensors& out) {
  for (const Tensors* list : {&x1, &x2, &x3}) require_list_length(*list, out.size());
  require_rank(scalars, 1);
  if (std::cmp_less(scalars.count(), out.size())) {
    refuse("scalars has shape {}; it must have an element for each of the {} tensors",
           to_string(scalars.shape()), out.size());
  }
  for (size_t i = 0; i < out.size(); ++i) {
    require_dtype(x1[i], kFloats);
    require_same_dtype(x2[i], x1[i]);
    require_same_dtype(x3[i], x1[i]);
    const View factor = squeezed(sliced(scalars, 0, static_cast<int64_t>(i), 1));
    const View product = builder.empty(computed(x2[i].dtype), x2[i].shape());
    builder.add(Map{Formula::kMul, product.dtype}, product, broadcast(factor, product.shape()),
                x2[i]);
    rule(builder, x1[i], with_view(x2[i], product), x3[i], scalar_named("one", 1.0), out[i]);
  }
}

}  // namespace foothill::ops
