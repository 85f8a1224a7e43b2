// Linear units that one half of a tensor gates: the gradients, and the variants of recent models.
#include "math/formula_list.h"
#include "ops/elementwise/activation.h"
#include "ops/gated/planners.h"

namespace foothill::ops {
namespace {

using enum Formula;

// `derivative` is the activation's backward formula.
void add_gate_gradient(PlanBuilder builder, const View& out, Formula derivative,
                       const View& gradient, const View& gate, const View& linear) {
  builder.fuse([&](Fusion& fusion) {
    const auto of_activation = fusion.map(kMul, {fusion.load(gradient), fusion.load(linear)});
    fusion.store(out, fusion.map(derivative, {of_activation, fusion.load(gate)}));
  });
}

// A column that says which rows belong to a group.
View add_grouped_rows(PlanBuilder builder, const Tensor& group_sizes, int64_t rows) {
  const PlanBuilder integers = builder.in(DType::kI64);
  View is_grouped = builder.empty(DType::kBool, {rows, 1});
  integers.store(is_grouped, kLt, {builder.arange({rows, 1}), integers.sum(group_sizes)});
  return is_grouped;
}

}  // namespace

void plan_swiglu_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x, int64_t dim,
                          const Tensor& out) {
  const auto [gate, linear] = halves_of(x, dim);
  require_like_half(gradient, gate);
  require_like(out, x);
  const auto [grad_gate, grad_linear] = halves_of(out, dim);
  add_gate_gradient(builder, grad_gate, kSiluBackward, gradient, gate, linear);
  builder.store(grad_linear, kSwiGlu, {gate, gradient});
}

void plan_geglu_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& self,
                         const Tensor& gelu, int64_t dim, int64_t approximate, bool activate_left,
                         const Tensor& out) {
  const auto halves = halves_of(self, dim);
  require_like_half(gradient, halves[0]);
  require_like_half(gelu, halves[0]);
  require_like(out, self);
  const auto grad_halves = halves_of(out, dim);
  const size_t gate = activate_left ? 0 : 1;
  add_gate_gradient(builder, grad_halves[gate],
                    asks_for_tanh(approximate) ? kTanhGeluBackward : kGeluBackward, gradient,
                    halves[gate], halves[1 - gate]);
  builder.store(grad_halves[1 - gate], kMul, {gradient, gelu});
}

void plan_gelu_mul(PlanBuilder builder, const Tensor& input, std::string_view approximate,
                   const Tensor& out) {
  if (approximate != "none" && approximate != "tanh") {
    refuse(R"(approximate is "{}"; it must be "none" or "tanh")", approximate);
  }
  const auto halves = halves_of(input, -1);
  require_like_half(out, halves[0]);
  builder.fuse([&](Fusion& fusion) {
    const auto gelu =
        fusion.map(approximate == "tanh" ? kTanhGelu : kGelu, {fusion.load(halves[0])});
    fusion.store(out, fusion.map(kMul, {gelu, fusion.load(halves[1])}));
  });
}

void plan_clipped_swiglu(PlanBuilder builder, const Tensor& x, const MaybeTensor& group_sizes,
                         int64_t dim, double alpha, double limit, double bias, bool interleaved,
                         const Tensor& out) {
  require_like_half(out, halves_of(x, dim)[0]);
  if (group_sizes) require_rank(*group_sizes, 1);
  if (!(limit >= 0)) refuse("limit is {}; it must be at least 0", limit);
  if (out.count() == 0) return;
  // The dimensions from dim on are one row, so interleaved pairs are neighbours in that row.
  const int64_t rows = x.layout.dimensions(0, wrap_dim(dim, x)).count();
  const int64_t width = out.count() / rows;
  const View matrix = builder.reshape(x, {rows, 2 * width});
  const auto half = [&](int64_t which) {
    return interleaved ? sliced(matrix, 1, which, width, 2)
                       : sliced(matrix, 1, which * width, width);
  };
  std::optional<View> is_grouped;
  if (group_sizes) is_grouped = add_grouped_rows(builder, *group_sizes, rows);
  builder.write_reshaped(out, {rows, width}, [&](const View& result) {
    builder.fuse([&](Fusion& fusion) {
      const auto number = [&](double value) { return fusion.load(builder.constant(value)); };
      const auto gate = fusion.map(kClampMax, {fusion.load(half(0))}, {limit});
      const auto linear = fusion.map(kClamp, {fusion.load(half(1))}, {-limit, limit});
      const auto swish = fusion.map(kGlu, {gate, fusion.map(kMul, {gate, number(alpha)})});
      auto y = fusion.map(kMul, {swish, fusion.map(kAdd, {linear, number(bias)})});
      if (is_grouped) y = fusion.map(kWhere, {fusion.load(*is_grouped), y, number(0)});
      fusion.store(result, y);
    });
  });
}

}  // namespace foothill::ops
