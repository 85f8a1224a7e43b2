// Reductions that take more than one pass.
#include <cfloat>
#include <cmath>

#include "ops/common/steps.h"
#include "ops/reduction/planners.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops {

using namespace reduction;
using namespace steps;

namespace {

// Two passes, to avoid cancellation: the mean is subtracted first. Returns the mean.
View add_spread(Plan& plan, Spread spread, const Tensor& self, DimSet reduced, int64_t correction,
                const Tensor& out) {
  require_dtype(self, kFloats);
  require_dtype(out, kFloats);
  const View target = kept_output(out, self, reduced);
  View mean = reduced_to(plan, DType::kF64, Kind::kMean, self, reduced);
  const View centred = result_of(plan, Map{Formula::kSub, DType::kF64}, computed(self.dtype),
                                 self.shape(), self, expanded(mean, self, reduced));
  View total = reduced_to(plan, DType::kF64, Kind::kNorm, centred, reduced);
  const int64_t count = self.count() / std::max<int64_t>(target.count(), 1);
  double divisor = std::max(static_cast<double>(count) - static_cast<double>(correction), 0.0);
  if (spread == Spread::kVariance) {
    total = mapped(plan, {Formula::kMul, DType::kF64}, total, total);
  } else {
    divisor = std::sqrt(divisor);
  }
  plan.add(Map{Formula::kDiv, DType::kF64}, target, total, constant(divisor, target.shape()));
  return mean;
}

}  // namespace

void plan_var_or_std(Plan& plan, Spread spread, const Tensor& self, const Dims& dims,
                     int64_t correction, bool /*keep*/, const Tensor& out) {
  add_spread(plan, spread, self, named_dims(dims, self, "dim"), correction, out);
}

void plan_var_or_std_with_mean(Plan& plan, Spread spread, const Tensor& self, const Dims& dims,
                               int64_t correction, bool /*keep*/, const Tensor& out,
                               const Tensor& mean_out) {
  const DimSet reduced = named_dims(dims, self, "dim");
  const View mean = add_spread(plan, spread, self, reduced, correction, out);
  require_same_dtype(mean_out, out);
  add_copy(plan, kept_output(mean_out, self, reduced), mean);
}

void plan_log_sum_exp(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/,
                      const Tensor& out) {
  const DimSet reduced = named_dims(dims, self, "dim");
  const View target = kept_output(out, self, reduced);
  const bool is_wide = self.dtype == DType::kF64 || out.dtype == DType::kF64;
  const DType dtype = is_wide ? DType::kF64 : DType::kF32;
  const View source = as_dtype(plan, self, dtype);
  // The maximum is clamped to a finite value, since inf - inf would give NaN.
  const double largest = is_wide ? DBL_MAX : FLT_MAX;
  const View shift = mapped(
      plan,
      {Formula::kClamp, dtype, {Scalar::of(-largest).to(dtype), Scalar::of(largest).to(dtype)}},
      reduced_to(plan, dtype, Kind::kMax, source, reduced));
  const View terms = mapped(plan, {Formula::kSub, dtype}, source, expanded(shift, self, reduced));
  plan.add(Map{Formula::kExp, dtype}, terms, terms);
  const View total = reduced_to(plan, dtype, Kind::kSum, terms, reduced);
  plan.add(Map{Formula::kLog, dtype}, total, total);
  plan.add(Map{Formula::kAdd, dtype}, target, total, shift);
}

void plan_nansum(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, DType dtype,
                 const Tensor& out) {
  require_result_dtype(self, dtype, out, kRealTypes);
  const DimSet reduced = named_dims(dims, self, "dim");
  View terms = self;
  if (kFloats.contains(self.dtype)) {
    terms = mapped(plan, {Formula::kEq, self.dtype}, self, self);
    plan.add(Map{Formula::kWhere, self.dtype}, terms, terms, self, filled(0, self.shape()));
  }
  add_reduce(plan, Kind::kSum, dtype, terms, reduced, kept_output(out, self, reduced));
}

void plan_bincount(Plan& plan, const Tensor& self, const MaybeTensor& weights, int64_t least_length,
                   const Tensor& out) {
  require_rank(self, 1);
  require_rank(out, 1);
  if (out.count() < least_length) {
    refuse("out has shape {}; it must have at least minlength elements, {}", to_string(out.shape()),
           least_length);
  }
  View terms = filled(1, self.shape(), out.dtype);
  if (weights) {
    require_same_shape(*weights, self);
    terms = as_dtype(plan, *weights, out.dtype);
  }
  const View index =
      kIndexTypes.contains(self.dtype) ? View(self) : copied(plan, self, DType::kI32);
  add_slice_sums(plan, out, filled(0, out.shape(), out.dtype), 0, index, terms);
}

void plan_histc(Plan& plan, const Tensor& self, int64_t bins, const Tensor& min, const Tensor& max,
                const Tensor& out) {
  if (bins < 1) refuse("bins is {}; it must be at least 1", bins);
  require_shape(out, {bins}, "[bins]");
  const double low = real_value(min);
  const double high = real_value(max);
  if (!std::isfinite(high - low) || low >= high) {
    refuse("min is {} and max is {}; they must be finite, and min the smaller", low, high);
  }
  const DType dtype = kFloatsUpTo32.contains(self.dtype) ? DType::kF32 : DType::kF64;
  const auto number = [&](double value) { return Scalar::of(value).to(dtype); };
  const View x = flattened(plan, self);
  const View place = mapped(plan, {Formula::kClamp, dtype, {number(low), number(high)}}, x);
  const View is_inside = mapped(plan, {Formula::kEq, dtype}, place, x);
  const auto apply = [&](Formula formula, double value) {
    plan.add(Map{formula, dtype}, place, place, View::of_constant(number(value), x.shape()));
  };
  apply(Formula::kSub, low);
  apply(Formula::kMul, static_cast<double>(bins));
  apply(Formula::kDiv, number(high).as<double>() - number(low).as<double>());
  // The last bin includes max, and one more takes what is outside.
  const View bin = mapped(
      plan, {Formula::kClamp, DType::kI64, {Scalar::of(int64_t{0}), Scalar::of(bins - 1)}}, place);
  plan.add(Map{Formula::kWhere, DType::kI64}, bin, is_inside, bin, filled(bins, x.shape()));
  plan.add(Copy{}, out, sliced(occurrences(plan, bin, bins + 1), 0, 0, bins));
}

}  // namespace foothill::ops
