// The statistics of a norm's samples.
#include "ops/normalization/norms.h"

namespace foothill::ops {

View reduce_samples(Workbench& bench, Reduce::Kind kind, const View& source) {
  const View result = bench.plan().temporary(DType::kF64, source.layout.dimensions(2, 4).shape);
  bench.plan().add(Reduce{kind, bench.dtype(), 3}, result, permuted(source, {2, 3, 0, 1, 4}));
  return unsqueezed(result, 2);
}

SplitMean split_mean(Workbench& bench, const View& source) {
  using enum Formula;
  const View mean = reduce_samples(bench, Reduce::Kind::kMean, source);
  if (bench.dtype() == DType::kF64) {
    // No wider type holds the sum, so a second pass finds what it lost.
    const View lost = reduce_samples(bench, Reduce::Kind::kMean, bench.map(kSub, {source, mean}));
    const View rounded = bench.map(kAdd, {mean, lost});
    return {rounded, bench.map(kAdd, {bench.map(kSub, {mean, rounded}), lost})};
  }
  SplitMean parts{bench.copy_of(mean), bench.fresh(mean.shape())};
  bench.plan().add(Map{kSub, DType::kF64}, parts.residual, mean, parts.rounded);
  return parts;
}

}  // namespace foothill::ops
