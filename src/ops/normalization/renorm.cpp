#include <cmath>

#include "math/formula_list.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {
namespace {

bool is_tuned(double order) { return order == 0 || order == 1 || order == 2 || order == 3; }

// The slices are divided by their largest magnitude first, so that no power overflows.
void add_renorm_of_any_order(PlanBuilder builder, const View& slices, double order, double limit,
                             const View& out) {
  using enum Formula;
  const size_t rank = slices.rank() - 1;
  const View sizes = builder.map(kAbs, {slices});
  View norms = builder.reduce(Reduce::Kind::kMax, sizes, rank);
  if (std::isfinite(order)) {
    const View ratios = builder.map(kDiv, {sizes, norms});
    const View sums = builder.sum(builder.map(kPow, {ratios, builder.constant(order)}), rank);
    const View roots = builder.map(kPow, {sums, builder.constant(1 / order)});
    // A largest magnitude of 0 or infinity is the norm already, and makes the sum NaN.
    norms = builder.map(kWhere,
                        {builder.map(kIsFinite, {sums}), builder.map(kMul, {norms, roots}), norms});
  }
  const View most = builder.constant(limit);
  const View factors = builder.map(kWhere, {builder.map(kGt, {norms, most}),
                                            builder.map(kDiv, {most, norms}), builder.constant(1)});
  builder.store(out, kMul, {slices, factors});
}

}  // namespace

void plan_renorm(PlanBuilder builder, const Tensor& self, const Tensor& p, int64_t dim,
                 const Tensor& max_norm, const Tensor& out) {
  require_like(out, self);
  const double order = real_value(p);
  if (!(order >= 0)) refuse("p is {}; it must be at least 0", order);
  // The absolute value keeps a limit of -0 from flipping signs.
  const double limit = std::abs(real_value(max_norm));
  if (!(real_value(max_norm) >= 0)) {
    refuse("maxNorm is {}; it must be at least 0", real_value(max_norm));
  }
  const size_t along = wrap_dim(dim, self);
  if (is_tuned(order)) {
    builder.add(ScaleSlices{along, {static_cast<int>(order), limit}}, out, self);
    return;
  }
  const auto slices = [&](const View& view) {
    return unsqueezed(with_dim_moved(view, along, 0), 1);
  };
  builder.in(DType::kF64)
      .for_each_range({{slices(out), 0}}, {{slices(self), 0}},
                      [=](PlanBuilder range, auto outs, auto in) {
                        add_renorm_of_any_order(range, in[0], order, limit, outs[0]);
                      });
}

void plan_inplace_renorm(PlanBuilder builder, const Tensor& self, const Tensor& p, int64_t dim,
                         const Tensor& max_norm) {
  if (!is_tuned(real_value(p))) {
    refuse("p is {}; it must be 0, 1, 2 or 3. aclnnRenorm takes any", real_value(p));
  }
  plan_renorm(builder, self, p, dim, max_norm, self);
}

}  // namespace foothill::ops
