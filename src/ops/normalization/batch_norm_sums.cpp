// The stages of torch-npu's own SyncBatchNorm, whose devices exchange sums and sums of squares.
#include "math/formula_list.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {

using enum Formula;

void plan_batch_norm_reduce(PlanBuilder builder, const Tensor& x, const Tensor& sum,
                            const Tensor& square_sum) {
  require_rank(x, 2, kUsualMaxRank);
  const Dims channels{x.shape()[1]};
  for (const Tensor* out : {&sum, &square_sum}) {
    require_shape(*out, channels, "one element for each channel");
  }
  const View by_channel = transposed(x, 0, 1);
  const View norms = builder.add_temporary(Reduce{Reduce::Kind::kNorm, x.dtype, x.rank() - 1},
                                           DType::kF64, channels, by_channel);
  builder.add(Reduce{Reduce::Kind::kSum, x.dtype, x.rank() - 1}, sum, by_channel);
  builder.in(DType::kF64).store(square_sum, kMul, {norms, norms});
}

void plan_batch_norm_gather_sums(PlanBuilder builder, const Tensor& sums, const Tensor& square_sums,
                                 const Tensor& counts, const Tensor& running_mean,
                                 const Tensor& running_variance, double momentum, double epsilon,
                                 const Tensor& mean_out, const Tensor& rstd_out) {
  require_rank(sums, 2);
  require_like(square_sums, sums);
  require_epsilon(epsilon, "eps");
  for (const Tensor* each : {&running_mean, &running_variance, &mean_out, &rstd_out}) {
    require_same_dtype(*each, sums);
    require_shape(*each, {sums.shape()[1]}, "one element for each channel");
  }
  builder = builder.in(DType::kF64);
  const View total =
      builder.sum(reshaped_output(counts, {sums.shape()[0]}, "one element for each device"));
  const auto average = [&](const View& parts) {
    return builder.map(kDiv, {selected(builder.sum(transposed(parts, 0, 1)), 1, 0), total});
  };
  const View mean = average(sums);
  const View variance = builder.map(kAddcmul, {average(square_sums), mean, mean}, {-1});
  const View unbiasing =
      builder.map(kDiv, {total, builder.map(kSub, {total, builder.constant(1)})});
  builder.store(running_mean, kWeightedSum, {running_mean, mean}, {1 - momentum, momentum});
  builder.store(running_variance, kWeightedSum,
                {running_variance, builder.map(kMul, {variance, unbiasing})},
                {1 - momentum, momentum});
  builder.store(mean_out, mean);
  builder.store(rstd_out, kRsqrt, {builder.map(kAdd, {variance, builder.constant(epsilon)})});
}

}  // namespace foothill::ops
