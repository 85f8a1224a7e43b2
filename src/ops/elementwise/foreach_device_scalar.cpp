// The first versions of the Foreach operators, whose scalar is a tensor in device memory.
#include <limits>
#include <utility>

#include "ops/elementwise/foreach.h"
#include "ops/elementwise/planners.h"

namespace foothill::ops {

namespace {

using Operands = SmallVector<Fusion::Value, 3>;
using Describe = FunctionRef<Fusion::Value(Fusion&, const Operands&, Fusion::Value scalar)>;

// One step for each position of the lists, whose members there have one dtype and one shape.
void add_members(PlanBuilder builder, std::initializer_list<const Tensors*> inputs,
                 const Tensor& scalar, const Tensors& out, Describe describe) {
  if (scalar.count() != 1) {
    refuse("{} has shape {}; it must have one element", scalar.name, to_string(scalar.shape()));
  }
  for (const Tensors* list : inputs) require_list_length(*list, out.size());
  for (size_t i = 0; i < out.size(); ++i) {
    const Tensor& first = (**inputs.begin())[i];
    for (const Tensors* list : inputs) require_like((*list)[i], first);
    require_like(out[i], first);
    if (!can_cast(scalar.dtype, first.dtype)) {
      refuse("{} has dtype {}; for {} of dtype {} it must be an integer", scalar.name,
             name(scalar.dtype), first.name, name(first.dtype));
    }
    builder.in(computed(first.dtype)).fuse([&](Fusion& fusion) {
      Operands operands;
      for (const Tensors* list : inputs) operands.push_back(fusion.load((*list)[i]));
      fusion.store(out[i], describe(fusion, operands, fusion.load(squeezed(scalar))));
    });
  }
}

}  // namespace

void plan_with_device_scalar(PlanBuilder builder, Formula formula, const Tensors& x,
                             const Tensor& scalar, const Tensors& out) {
  add_members(builder, {&x}, scalar, out, [&](Fusion& fusion, const Operands& in, auto number) {
    return fusion.map(formula, {in[0], number});
  });
}

void plan_with_device_alpha(PlanBuilder builder, Formula formula, const Tensors& x1,
                            const Tensors& x2, const Tensor& alpha, const Tensors& out) {
  add_members(builder, {&x1, &x2}, alpha, out,
              [&](Fusion& fusion, const Operands& in, auto factor) {
                return fusion.map(formula, {in[0], fusion.map(Formula::kMul, {factor, in[1]})});
              });
}

void plan_with_device_weight(PlanBuilder builder, Formula formula, const Tensors& x1,
                             const Tensors& x2, const Tensors& x3, const Tensor& scalar,
                             const Tensors& out) {
  add_members(builder, {&x1, &x2, &x3}, scalar, out,
              [&](Fusion& fusion, const Operands& in, auto factor) {
                const auto scaled = fusion.map(Formula::kMul, {factor, in[1]});
                return fusion.map(Formula::kAdd, {in[0], fusion.map(formula, {scaled, in[2]})});
              });
}

// Phase 1 cannot read the mode, so the step computes every rounding and chooses one.
void plan_with_device_rounding(PlanBuilder builder, const Tensors& x, const Tensor& mode,
                               const Tensors& out) {
  add_members(builder, {&x}, mode, out, [&](Fusion& fusion, const Operands& in, auto chosen) {
    auto result = fusion.load(constant(std::numeric_limits<float>::quiet_NaN()));
    for (const auto& [number, formula] : {std::pair(1.0F, Formula::kRound),
                                          {2.0F, Formula::kFloor},
                                          {3.0F, Formula::kCeil},
                                          {5.0F, Formula::kTrunc},
                                          {7.0F, Formula::kFrac}}) {
      const auto is_chosen = fusion.map(Formula::kEq, {chosen, fusion.load(constant(number))});
      result = fusion.map(Formula::kWhere, {is_chosen, fusion.map(formula, {in[0]}), result});
    }
    return result;
  });
}

}  // namespace foothill::ops
