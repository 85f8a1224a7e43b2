// The statistics of a norm's samples.
#include "ops/normalization/norms.h"

namespace foothill::ops {

View reduce_samples(PlanBuilder& builder, Reduce::Kind kind, const View& source) {
  const View result = builder.plan().temporary(DType::kF64, source.layout.dimensions(2, 4).shape);
  builder.plan().add(Reduce{kind, builder.dtype(), 3}, result, permuted(source, {2, 3, 0, 1, 4}));
  return unsqueezed(result, 2);
}

SplitMean split_mean(PlanBuilder& builder, const View& source) {
  using enum Formula;
  const View mean = reduce_samples(builder, Reduce::Kind::kMean, source);
  if (builder.dtype() == DType::kF64) {
    // No wider type holds the sum, so a second pass finds what it lost.
    const View lost =
        reduce_samples(builder, Reduce::Kind::kMean, builder.map(kSub, {source, mean}));
    const View rounded = builder.map(kAdd, {mean, lost});
    return {rounded, builder.map(kAdd, {builder.map(kSub, {mean, rounded}), lost})};
  }
  SplitMean parts{builder.clone(mean), builder.empty(mean.shape())};
  builder.plan().add(Map{kSub, DType::kF64}, parts.residual, mean, parts.rounded);
  return parts;
}

}  // namespace foothill::ops
