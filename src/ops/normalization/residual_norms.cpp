// The norms of transformers that add a residual first, and Gemma's.
#include "math/formula_list.h"
#include "ops/common/row_ranges.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {
namespace {

using enum Formula;

// The dimensions of x before gamma's.
Dims batch_of(const Tensor& x, const Tensor& gamma) {
  require_gamma_shape(gamma, x);
  return x.layout.dimensions(0, x.rank() - gamma.rank()).shape;
}

View statistic_of(const Tensor& statistic, const Dims& batch) {
  return reshaped_output(statistic, batch, "one element for each row, give or take sizes of 1");
}

// alpha * scaled + plain. It stays in f32, so the gradient sees the numbers that the norm saw.
struct ResidualSum {
  const Tensor& scaled;
  const Tensor& plain;
  double alpha;

  void add_layer_norm(PlanBuilder builder, const Tensor& gamma, const Tensor& beta, double epsilon,
                      const Tensor& y, const Tensor& mean, const Tensor& rstd,
                      const std::optional<View>& sum_out) const {
    const Dims batch = batch_of(scaled, gamma);
    require_same_shape(plain, scaled);
    require_same_shape(y, scaled);
    require_like(beta, gamma);
    require_epsilon(epsilon, "epsilon");
    std::vector<View> outputs{y, statistic_of(mean, batch), statistic_of(rstd, batch)};
    if (sum_out) outputs.push_back(*sum_out);
    const Normalize norm{Normalize::Kind::kStandard, gamma.rank(), epsilon};
    for_each_row_range(
        builder, batch.size(), outputs, {scaled, plain}, {gamma, beta},
        [norm, alpha = alpha](PlanBuilder range, auto out, auto in) {
          const View sum = range.map(kAddScaled, {in[1], in[0]}, {alpha});
          range.add(norm, out[0], sum, broadcast(in[2], sum.shape()), broadcast(in[3], sum.shape()))
              .set(Normalize::kMean, out[1])
              .set(Normalize::kRstd, out[2]);
          if (out.size() > 3) range.store(out[3], sum);
        });
  }

  // Returns the gradient of the sum.
  View add_gradients(PlanBuilder builder, const Tensor& gradient, const Tensor& gamma,
                     const Tensor& mean, const Tensor& rstd, const Tensor& grad_gamma,
                     const Tensor& grad_beta) const {
    require_gamma_shape(gamma, scaled);
    require_same_shape(plain, scaled);
    const View sum = builder.empty(scaled.shape());
    builder.store(sum, kAddScaled, {plain, scaled}, {alpha});
    View grad_sum = builder.empty(scaled.shape());
    plan_layer_norm_backward(builder, gradient, with_view(scaled, sum), gamma.shape(), mean, rstd,
                             gamma, {}, {1, 1, 1}, with_view(scaled, grad_sum), grad_gamma,
                             grad_beta);
    return grad_sum;
  }
};

}  // namespace

void plan_add_layer_norm(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                         const Tensor& gamma, const Tensor& beta, double epsilon, bool gives_sum,
                         const Tensor& y, const Tensor& mean, const Tensor& rstd,
                         const Tensor& sum) {
  if (const DType dtype = promoted_dtype(x1, x2); y.dtype != dtype) {
    refuse("yOut has dtype {}; for x1 of {} and x2 of {} it must be {}", name(y.dtype),
           name(x1.dtype), name(x2.dtype), name(dtype));
  }
  require_same_dtype(sum, y);
  require_same_shape(sum, x1);
  ResidualSum{x1, x2, 1}.add_layer_norm(builder, gamma, beta, epsilon, y, mean, rstd,
                                        gives_sum ? std::optional<View>(sum) : std::nullopt);
}

void plan_add_layer_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x1,
                                  const Tensor& x2, const Tensor& rstd, const Tensor& mean,
                                  const Tensor& gamma, const MaybeTensor& grad_sum,
                                  const Tensor& grad_x, const Tensor& grad_gamma,
                                  const Tensor& grad_beta) {
  require_like(grad_x, x1);
  if (grad_sum) require_same_shape(*grad_sum, x1);
  const View through_norm = ResidualSum{x1, x2, 1}.add_gradients(builder, gradient, gamma, mean,
                                                                 rstd, grad_gamma, grad_beta);
  builder.store(grad_x, kAdd, {through_norm, grad_sum ? View(*grad_sum) : builder.constant(0)});
}

void plan_deep_norm(PlanBuilder builder, const Tensor& x, const Tensor& gx, const Tensor& beta,
                    const Tensor& gamma, double alpha, double epsilon, const Tensor& mean,
                    const Tensor& rstd, const Tensor& y) {
  require_same_dtype(gx, x);
  require_same_dtype(y, x);
  require_companion_dtype(gamma, x);
  ResidualSum{x, gx, alpha}.add_layer_norm(builder, gamma, beta, epsilon, y, mean, rstd, {});
}

void plan_deep_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x,
                             const Tensor& gx, const Tensor& gamma, const Tensor& mean,
                             const Tensor& rstd, double alpha, const Tensor& grad_x,
                             const Tensor& grad_gx, const Tensor& grad_beta,
                             const Tensor& grad_gamma) {
  for (const Tensor* each : {&gradient, &gx, &grad_x, &grad_gx}) require_like(*each, x);
  require_companion_dtype(gamma, x);
  const View grad_sum = ResidualSum{x, gx, alpha}.add_gradients(builder, gradient, gamma, mean,
                                                                rstd, grad_gamma, grad_beta);
  builder.store(grad_x, kMul, {grad_sum, builder.constant(alpha)});
  builder.store(grad_gx, grad_sum);
}

void plan_add_rms_norm_cast(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                            const Tensor& gamma, double epsilon, const Tensor& wide_y,
                            const Tensor& y, const Tensor& rstd, const Tensor& sum) {
  const Dims batch = batch_of(x1, gamma);
  for (const Tensor* each : {&x2, &y, &sum}) require_like(*each, x1);
  require_same_dtype(gamma, x1);
  require_same_shape(wide_y, x1);
  require_epsilon(epsilon, "epsilon");
  const Normalize norm{Normalize::Kind::kRootMeanSquare, gamma.rank(), epsilon};
  for_each_row_range(builder, batch.size(), {wide_y, y, statistic_of(rstd, batch), sum}, {x1, x2},
                     {gamma}, [norm](PlanBuilder range, auto out, auto in) {
                       const View rounded = range.map({kAdd, in[0].dtype}, in[0], in[1]);
                       const View result = range.empty(rounded.shape());
                       range.add(norm, result, rounded, broadcast(in[2], rounded.shape()))
                           .set(Normalize::kRstd, out[2]);
                       range.store(out[0], result);
                       range.store(out[1], result);
                       range.store(out[3], rounded);
                     });
}

void plan_gemma_rms_norm(PlanBuilder builder, const Tensor& x, const Tensor& gamma, double epsilon,
                         const Tensor& y, const Tensor& rstd) {
  require_same_dtype(gamma, x);
  const View weight = builder.map(kAdd, {gamma, builder.constant(1)});
  plan_rms_norm(builder, x, with_view(gamma, weight), epsilon, y, rstd);
}

}  // namespace foothill::ops
