// The gradients of the rotary embedding.
#include "math/formula_list.h"
#include "ops/rotary/planners.h"
#include "ops/rotary/rotation.h"

namespace foothill::ops {
namespace {

void add_input_gradient(PlanBuilder builder, Pairing pairing, const View& out, const View& gradient,
                        const View& cos, const View& sin) {
  const Pairs results = Pairs::of_input(out, pairing);
  const Pairs gradients = Pairs::of_result(gradient, pairing);
  const Pairs cosines = Pairs::of_result(cos, pairing);
  const Pairs sines = Pairs::of_result(sin, pairing);
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value a = fusion.load(gradients.first);
    const Fusion::Value b = fusion.load(gradients.second);
    const auto times = [&](Fusion::Value value, const View& factor) {
      return fusion.map(Formula::kMul, {value, fusion.load(factor)});
    };
    fusion.store(results.first,
                 fusion.map(Formula::kAdd, {times(a, cosines.first), times(b, sines.second)}));
    fusion.store(results.second,
                 fusion.map(Formula::kSub, {times(b, cosines.second), times(a, sines.first)}));
  });
}

// Sums `terms` along the dimensions in which `out`, of the same rank, has another size.
void add_sum_to_shape(PlanBuilder builder, View out, View terms) {
  size_t summed = 0;
  for (size_t d = terms.rank(); d-- > 0;) {
    if (out.shape()[d] == terms.shape()[d]) continue;
    out = selected(out, d, 0);
    terms = with_dim_moved(terms, d, terms.rank() - ++summed);
  }
  if (summed == 0) return builder.store(out, terms);
  builder.add(Reduce{Reduce::Kind::kSum, builder.dtype(), summed}, out, terms);
}

// The gradient of cos, or of sin.
void add_angle_gradient(PlanBuilder builder, Pairing pairing, bool of_sin, View out,
                        const View& gradient, const View& x) {
  if (x.count() == 0) return builder.store(out, builder.constant(0));
  // With a dimension in front, there is always one to loop over that is not summed.
  const View inputs = unsqueezed(x, 0);
  while (out.rank() < inputs.rank()) out = unsqueezed(out, 0);
  const size_t dim = longest_dim(out.shape(), x.rank());
  const auto body = [=](PlanBuilder range, PlanBuilder::Views outs, PlanBuilder::Views ins) {
    const Pairs gradients = Pairs::of_result(ins[0], pairing);
    const Pairs factors = Pairs::of_input(ins[1], pairing);
    const View terms = range.empty(ins[0].shape());
    const Pairs products = Pairs::of_result(terms, pairing);
    range.store(products.first, Formula::kMulScaled,
                {gradients.first, of_sin ? factors.second : factors.first}, {of_sin ? -1.0 : 1.0});
    range.store(products.second, Formula::kMul,
                {gradients.second, of_sin ? factors.first : factors.second});
    add_sum_to_shape(range, outs[0], terms);
  };
  builder.for_each_range({{out, dim}}, {{unsqueezed(gradient, 0), dim}, {inputs, dim}}, body);
}

}  // namespace

void plan_rotary_embedding_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& cos,
                                    const Tensor& sin, const MaybeTensor& x, int64_t mode,
                                    const Tensor& grad_x, const MaybeTensor& grad_cos,
                                    const MaybeTensor& grad_sin) {
  const Pairing pairing = pairing_of_mode(mode);
  require_pairs(gradient, pairing);
  require_same_dtype(cos, gradient);
  require_same_dtype(sin, gradient);
  require_like(grad_x, gradient);
  const View cosines = broadcast_input(cos, gradient.shape(), "dy's shape");
  const View sines = broadcast_input(sin, gradient.shape(), "dy's shape");
  // torch-npu passes the angles' gradients even if it wants neither, and then leaves out x.
  if (x) {
    require_like(*x, gradient);
    if (grad_cos) require_like(*grad_cos, cos);
    if (grad_sin) require_like(*grad_sin, sin);
    if (grad_cos) add_angle_gradient(builder, pairing, /*of_sin=*/false, *grad_cos, gradient, *x);
    if (grad_sin) add_angle_gradient(builder, pairing, /*of_sin=*/true, *grad_sin, gradient, *x);
  }
  add_input_gradient(builder, pairing, grad_x, gradient, cosines, sines);
}

}  // namespace foothill::ops
