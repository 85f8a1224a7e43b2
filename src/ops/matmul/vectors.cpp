// Dot and cross products, Cdist and Pdist.
#include <cmath>

#include "math/formula_list.h"
#include "ops/matmul/planners.h"

namespace foothill::ops {
namespace {

DType working_dtype(DType dtype) {
  return kIntegers.contains(dtype) ? DType::kI64 : computed(dtype);
}

void require_order(float order) {
  if (!(order >= 0)) refuse("p is {}; it must be at least 0", order);
}

void add_distances(PlanBuilder builder, const View& out, const View& a, const View& b,
                   float order) {
  if (a.count() == 0) return builder.store(out, builder.constant(0));
  const View differences = builder.empty(a.shape());
  builder.store(differences, Formula::kSub, {a, b});
  builder.add(Reduce{Reduce::Kind::kNorm, builder.dtype(), 1, order}, out, differences);
}

// How much each difference adds to its distance. One of 0 adds nothing, whatever the order.
View add_slopes(PlanBuilder builder, const View& differences, const View& distances, float order) {
  using enum Formula;
  if (order == 1) return builder.map(kSign, {differences});
  const View zero = builder.constant(0);
  if (order == 2)
    return builder.map(kWhere, {distances, builder.map(kDiv, {differences, distances}), zero});
  const View sizes = builder.map(kAbs, {differences});
  // A 16-bit distance is rounded, so it would not equal the largest difference.
  const View weights = std::isinf(order)
                           ? builder.map(kEq, {sizes, builder.reduce(Reduce::Kind::kMax, sizes)})
                           : builder.map(kPow, {builder.map(kDiv, {sizes, distances}),
                                                builder.constant(order - 1.0)});
  const View slopes = builder.map(kMul, {builder.map(kSign, {differences}), weights});
  return builder.map(kWhere, {builder.map(kLogicalAnd, {sizes, distances}), slopes, zero});
}

// The shape [..., P, R, M] of the differences of each two rows.
Dims shape_of_pairs(const Tensor& a, const Tensor& b) {
  require_rank(a, 2, kUsualMaxRank);
  require_rank(b, 2, kUsualMaxRank);
  const std::optional<Dims> pairs =
      broadcast_shapes(unsqueezed(a, a.rank() - 1).shape(), unsqueezed(b, b.rank() - 2).shape());
  if (!pairs || a.shape().back() != b.shape().back() || exceeds_span(*pairs)) {
    refuse(
        "x1 has shape {} and x2 has shape {}; their batches must broadcast, their last sizes must "
        "be equal, and there may be at most 2^56 differences",
        to_string(a.shape()), to_string(b.shape()));
  }
  return *pairs;
}

}  // namespace

// Complex dtypes are not declared: torch-npu calls this for both dot and vdot, which conjugates.
void plan_dot(PlanBuilder builder, const Tensor& a, const Tensor& b, const Tensor& out) {
  require_same_dtype(b, a);
  require_same_dtype(out, a);
  require_rank(a, 1);
  require_same_shape(b, a);
  require_shape(out, {}, "no dimensions");
  builder.add(Matmul{a.dtype}, broadcast(out, {1, 1}), unsqueezed(a, 0), unsqueezed(b, 1));
}

void plan_linalg_cross(PlanBuilder builder, const Tensor& a, const Tensor& b, int64_t dim,
                       const Tensor& out) {
  require_same_dtype(b, a);
  require_same_dtype(out, a);
  require_rank(b, a.rank());
  const size_t along = wrap_dim(dim, a);
  for (const Tensor* tensor : {&a, &b}) {
    if (tensor->shape()[along] == 3) continue;
    refuse("{} has shape {}; its size along dim {} must be 3", tensor->name,
           to_string(tensor->shape()), dim);
  }
  require_broadcast_shape(out, a, b);
  builder = builder.in(working_dtype(a.dtype));
  const auto component = [&](const View& view, int64_t i) { return sliced(view, along, i % 3, 1); };
  for (const int64_t i : {0, 1, 2}) {
    builder.store(component(out, i), Formula::kSub,
                  {builder.map(Formula::kMul, {component(a, i + 1), component(b, i + 2)}),
                   builder.map(Formula::kMul, {component(a, i + 2), component(b, i + 1)})});
  }
}

void plan_cdist(PlanBuilder builder, const Tensor& a, const Tensor& b, float order, int64_t mode,
                const Tensor& out) {
  const Dims shape = shape_of_pairs(a, b);
  require_order(order);
  if (mode < 0 || mode > 2) refuse("computeMode is {}; it must be 0, 1 or 2", mode);
  const View left = unsqueezed(a, a.rank() - 1);
  const View right = unsqueezed(b, b.rank() - 2);
  require_shape(out, Dims(std::span(shape.data(), shape.size() - 1)), "an element for each pair");
  const size_t dim = longest_dim(shape, out.rank());
  builder.in(computed(a.dtype))
      .for_each_range({{out, dim}}, {{broadcast(left, shape), dim}, {broadcast(right, shape), dim}},
                      [order](PlanBuilder range, auto outs, auto in) {
                        add_distances(range, outs[0], in[0], in[1], order);
                      });
}

void add_distance_gradient(PlanBuilder builder, const View& gradient, const View& a, const View& b,
                           const View& distances, float order, const View& out) {
  if (order == -1) order = INFINITY;
  require_order(order);
  builder = builder.in(computed(a.dtype));
  if (order == 0 || a.count() == 0) return builder.store(out, builder.constant(0));
  const size_t dim = longest_dim(out.shape(), out.rank() - 1);
  builder.for_each_range({{out, dim}}, {{gradient, dim}, {a, dim}, {b, dim}, {distances, dim}},
                         [order](PlanBuilder range, auto outs, auto in) {
                           const View differences = range.empty(in[1].shape());
                           range.store(differences, Formula::kSub, {in[1], in[2]});
                           const View terms =
                               range.map(Formula::kMul,
                                         {add_slopes(range, differences, in[3], order), in[0]});
                           range.add(Reduce{Reduce::Kind::kSum, range.dtype(), 1}, outs[0],
                                     matrices_transposed(terms));
                         });
}

void add_summed_distance_gradient(PlanBuilder builder, const View& gradient, const View& a,
                                  const View& b, const View& distances, float order,
                                  const Tensor& out) {
  Dims rows = gradient.shape();
  rows.extract(rows.size() - 2);
  if (out.shape() == rows)
    return add_distance_gradient(builder, gradient, a, b, distances, order, out);
  broadcast_input(out, rows, "the shape of the batches' gradients");
  const View whole = builder.empty(computed(out.dtype), rows);
  add_distance_gradient(builder, gradient, a, b, distances, order, whole);
  // The dimensions that out lacks go last, to be summed.
  const size_t added = rows.size() - out.rank();
  Dims kept;
  Dims summed;
  for (size_t d = 0; d < rows.size(); ++d) {
    (d < added || out.shape()[d - added] == 1 ? summed : kept).push_back(static_cast<int64_t>(d));
  }
  kept.append(summed);
  builder.add(Reduce{Reduce::Kind::kSum, whole.dtype, summed.size()}, squeezed(out),
              permuted(whole, kept));
}

void plan_cdist_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& a,
                         const Tensor& b, const Tensor& distances, float order, const Tensor& out) {
  const Dims shape = shape_of_pairs(a, b);
  const size_t last = shape.size() - 1;
  require_shape(distances, Dims(std::span(shape.data(), last)), "an element for each pair");
  require_same_shape(gradient, distances);
  for (const Tensor* other : {&gradient, &b, &distances, &out}) require_same_dtype(*other, a);
  Dims rows = shape;
  rows.extract(last - 1);
  if (out.shape() != a.shape()) require_shape(out, rows, "x1's shape, or its broadcast shape");
  const auto for_pairs = [&](const View& view, size_t dim) {
    return broadcast(unsqueezed(view, dim), shape);
  };
  add_summed_distance_gradient(builder, for_pairs(gradient, last), for_pairs(a, a.rank() - 1),
                               for_pairs(b, b.rank() - 2), for_pairs(distances, last), order, out);
}

void plan_pdist(PlanBuilder builder, const Tensor& self, float order, const Tensor& out) {
  require_rank(self, 2);
  require_order(order);
  const int64_t rows = self.shape()[0];
  checked_count({rows, rows, self.shape()[1]}, "self");
  require_shape(out, {rows * (rows - 1) / 2}, "an element for each pair");
  builder.add(PairDistances{order}, out, self);
}

}  // namespace foothill::ops
