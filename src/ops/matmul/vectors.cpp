// Dot and cross products, Cdist and Pdist.
#include "ops/common/plan_builder.h"
#include "ops/matmul/planners.h"

namespace foothill::ops {
namespace {

// Each row takes two steps. More would need an output of over 100 GB.
constexpr int64_t kMaxPdistRows = int64_t{1} << 18;

DType working_dtype(DType dtype) {
  return kIntegers.contains(dtype) ? DType::kI64 : computed(dtype);
}

void require_order(float order) {
  if (!(order >= 0)) refuse("p is {}; it must be at least 0", order);
}

// `differences` is where a - b may be kept.
void add_distances(PlanBuilder& builder, const View& out, const View& differences, const View& a,
                   const View& b, float order) {
  if (differences.count() == 0) return builder.store(out, builder.constant(0));
  builder.store(differences, Formula::kSub, {a, b});
  builder.plan().add(Reduce{Reduce::Kind::kNorm, builder.dtype(), 1, order}, out, differences);
}

}  // namespace

// Complex dtypes are not declared: torch-npu calls this for both dot and vdot, which conjugates.
void plan_dot(Plan& plan, const Tensor& a, const Tensor& b, const Tensor& out) {
  require_same_dtype(b, a);
  require_same_dtype(out, a);
  require_rank(a, 1);
  require_same_shape(b, a);
  require_shape(out, {}, "no dimensions");
  plan.add(Matmul{a.dtype}, broadcast(out, {1, 1}), unsqueezed(a, 0), unsqueezed(b, 1));
}

void plan_linalg_cross(Plan& plan, const Tensor& a, const Tensor& b, int64_t dim,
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
  PlanBuilder builder(plan, working_dtype(a.dtype));
  const auto component = [&](const View& view, int64_t i) { return sliced(view, along, i % 3, 1); };
  builder.for_each_tile(3, 1, [&](Range range) {
    const int64_t i = range.begin;
    builder.store(component(out, i), Formula::kSub,
                  {builder.map(Formula::kMul, {component(a, i + 1), component(b, i + 2)}),
                   builder.map(Formula::kMul, {component(a, i + 2), component(b, i + 1)})});
  });
}

void plan_cdist(Plan& plan, const Tensor& a, const Tensor& b, float order, int64_t mode,
                const Tensor& out) {
  require_rank(a, 2, kUsualMaxRank);
  require_rank(b, 2, kUsualMaxRank);
  require_order(order);
  if (mode < 0 || mode > 2) refuse("computeMode is {}; it must be 0, 1 or 2", mode);
  const View left = unsqueezed(a, a.rank() - 1);
  const View right = unsqueezed(b, b.rank() - 2);
  const std::optional<Dims> pairs = broadcast_shapes(left.shape(), right.shape());
  if (!pairs || a.shape().back() != b.shape().back() || exceeds_span(*pairs)) {
    refuse(
        "x1 has shape {} and x2 has shape {}; their batches must broadcast, their last sizes must "
        "be equal, and there may be at most 2^56 differences",
        to_string(a.shape()), to_string(b.shape()));
  }
  const Dims& shape = *pairs;
  require_shape(out, Dims(std::span(shape.data(), shape.size() - 1)), "an element for each pair");
  PlanBuilder builder(plan, computed(a.dtype));
  const size_t dim = longest_dim(shape, out.rank());
  builder.for_each_tile(shape[dim], tile_length(shape, dim), [&](Range range) {
    const View from = part_of(broadcast(left, shape), dim, range);
    add_distances(builder, part_of(out, dim, range), builder.empty(from.shape()), from,
                  part_of(broadcast(right, shape), dim, range), order);
  });
}

void plan_pdist(Plan& plan, const Tensor& self, float order, const Tensor& out) {
  require_rank(self, 2);
  require_order(order);
  const int64_t rows = self.shape()[0];
  if (rows > kMaxPdistRows) {
    refuse("self has {} rows; at most {} are accepted", rows, kMaxPdistRows);
  }
  require_shape(out, {rows * (rows - 1) / 2}, "an element for each pair");
  PlanBuilder builder(plan, computed(self.dtype));
  const View differences = builder.empty(self.shape());
  for (int64_t row = 0, done = 0; row + 1 < rows; ++row) {
    const int64_t later = rows - row - 1;
    add_distances(builder, sliced(out, 0, done, later), sliced(differences, 0, 0, later),
                  sliced(self, 0, row, 1), sliced(self, 0, row + 1, later), order);
    done += later;
  }
}

}  // namespace foothill::ops
