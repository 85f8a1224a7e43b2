// Reductions that take more than one pass.
#include <cfloat>
#include <cmath>

#include "ops/common/indices.h"
#include "ops/reduction/planners.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops {

using namespace reduction;

namespace {

// Two passes, to avoid cancellation: the mean is subtracted first. Returns the mean.
View add_spread(PlanBuilder builder, Spread spread, const Tensor& self, DimSet reduced,
                int64_t correction, const Tensor& out) {
  require_dtype(self, kFloats);
  require_dtype(out, kFloats);
  const View target = kept_output(out, self, reduced);
  View mean = reduced_to(builder, DType::kF64, Kind::kMean, self, reduced);
  const View centred = builder.add_temporary(Map{Formula::kSub, DType::kF64}, computed(self.dtype),
                                             self.shape(), self, expanded(mean, self, reduced));
  View total = reduced_to(builder, DType::kF64, Kind::kNorm, centred, reduced);
  const int64_t count = self.count() / std::max<int64_t>(target.count(), 1);
  double divisor = std::max(static_cast<double>(count) - static_cast<double>(correction), 0.0);
  if (spread == Spread::kVariance) {
    total = builder.map({Formula::kMul, DType::kF64}, total, total);
  } else {
    divisor = std::sqrt(divisor);
  }
  builder.add(Map{Formula::kDiv, DType::kF64}, target, total, constant(divisor, target.shape()));
  return mean;
}

}  // namespace

void plan_var_or_std(PlanBuilder builder, Spread spread, const Tensor& self, const Dims& dims,
                     int64_t correction, bool /*keep*/, const Tensor& out) {
  add_spread(builder, spread, self, named_dims(dims, self, "dim"), correction, out);
}

void plan_var_or_std_with_mean(PlanBuilder builder, Spread spread, const Tensor& self,
                               const Dims& dims, int64_t correction, bool /*keep*/,
                               const Tensor& out, const Tensor& mean_out) {
  const DimSet reduced = named_dims(dims, self, "dim");
  const View mean = add_spread(builder, spread, self, reduced, correction, out);
  require_same_dtype(mean_out, out);
  builder.store(kept_output(mean_out, self, reduced), mean);
}

void plan_log_sum_exp(PlanBuilder builder, const Tensor& self, const Dims& dims, bool /*keep*/,
                      const Tensor& out) {
  const DimSet reduced = named_dims(dims, self, "dim");
  const View target = kept_output(out, self, reduced);
  const bool is_wide = self.dtype == DType::kF64 || out.dtype == DType::kF64;
  const DType dtype = is_wide ? DType::kF64 : DType::kF32;
  const View source = builder.cast(self, dtype);
  // The maximum is clamped to a finite value, since inf - inf would give NaN.
  const double largest = is_wide ? DBL_MAX : FLT_MAX;
  const View shift = builder.map(
      {Formula::kClamp, dtype, {Scalar::of(-largest).to(dtype), Scalar::of(largest).to(dtype)}},
      reduced_to(builder, dtype, Kind::kMax, source, reduced));
  const View terms = builder.map({Formula::kSub, dtype}, source, expanded(shift, self, reduced));
  builder.add(Map{Formula::kExp, dtype}, terms, terms);
  const View total = reduced_to(builder, dtype, Kind::kSum, terms, reduced);
  builder.add(Map{Formula::kLog, dtype}, total, total);
  builder.add(Map{Formula::kAdd, dtype}, target, total, shift);
}

void plan_nansum(PlanBuilder builder, const Tensor& self, const Dims& dims, bool /*keep*/,
                 DType dtype, const Tensor& out) {
  require_result_dtype(self, dtype, out, kRealTypes);
  const DimSet reduced = named_dims(dims, self, "dim");
  View terms = self;
  if (kFloats.contains(self.dtype)) {
    terms = builder.map({Formula::kEq, self.dtype}, self, self);
    builder.add(Map{Formula::kWhere, self.dtype}, terms, terms, self, filled(0, self.shape()));
  }
  add_reduce(builder, Kind::kSum, dtype, terms, reduced, kept_output(out, self, reduced));
}

void plan_bincount(PlanBuilder builder, const Tensor& self, const MaybeTensor& weights,
                   int64_t least_length, const Tensor& out) {
  require_rank(self, 1);
  require_rank(out, 1);
  if (out.count() < least_length) {
    refuse("out has shape {}; it must have at least minlength elements, {}", to_string(out.shape()),
           least_length);
  }
  View terms = filled(1, self.shape(), out.dtype);
  if (weights) {
    require_same_shape(*weights, self);
    terms = builder.cast(*weights, out.dtype);
  }
  const View index =
      kIndexTypes.contains(self.dtype) ? View(self) : builder.clone(self, DType::kI32);
  add_slice_sums(builder, out, filled(0, out.shape(), out.dtype), 0, index, terms);
}

void plan_histc(PlanBuilder builder, const Tensor& self, int64_t bins, const Tensor& min,
                const Tensor& max, const Tensor& out) {
  if (bins < 1) refuse("bins is {}; it must be at least 1", bins);
  require_shape(out, {bins}, "[bins]");
  const double low = real_value(min);
  const double high = real_value(max);
  if (!std::isfinite(high - low) || low >= high) {
    refuse("min is {} and max is {}; they must be finite, and min the smaller", low, high);
  }
  const DType dtype = kFloatsUpTo32.contains(self.dtype) ? DType::kF32 : DType::kF64;
  builder.add(Histogram{dtype, low, high}, out, builder.flatten(self));
}

}  // namespace foothill::ops
