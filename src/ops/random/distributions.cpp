// Distributions that are made from uniform draws.
#include <cmath>

#include "base/limits.h"
#include "math/formula_list.h"
#include "ops/random/planners.h"
#include "ops/random/seeding.h"

namespace foothill::ops {
namespace {

Scalar number(double value, DType dtype) { return Scalar::of(value).to(dtype); }

void require_deviation(float deviation) {
  if (std::isnan(deviation) || deviation < 0) refuse("std is {}; it must be at least 0", deviation);
}

void add_normal(PlanBuilder builder, const View& out, double mean, double deviation,
                const Seed& seed) {
  const DType dtype = out.dtype == DType::kF64 ? DType::kF64 : DType::kF32;
  const View pairs = add_unit_draws(builder, dtype, {out.count(), 2}, seed);
  const auto member = [&](int64_t which) {
    return reshaped(sliced(pairs, 1, which, 1), out.shape()).value_or(pairs);
  };
  builder.add(Map{Formula::kGaussian, dtype, {number(mean, dtype), number(deviation, dtype)}}, out,
              member(0), member(1));
}

// A binary search for each draw in its row's cumulative weights. The draws are overwritten.
void pick_with_replacement(PlanBuilder builder, const View& out, const View& weights,
                           const View& draws) {
  const int64_t categories = weights.shape()[1];
  const View totals = builder.empty(DType::kF64, weights.shape());
  builder.add(Scan{Scan::Kind::kSum, DType::kF64}, totals, weights);
  builder.add(Map{Formula::kMul, DType::kF64}, draws, draws,
              broadcast(sliced(totals, 1, categories - 1, 1), out.shape()));

  builder.add(Search{DType::kF64, true}, out, sliced(totals, 1, 0, categories - 1), draws);
}

// There is a draw for each weight.
void pick_without_replacement(PlanBuilder builder, const View& out, const View& weights,
                              const View& draws) {
  builder.add(Map{Formula::kRaceScore, DType::kF64}, draws, weights, draws);
  const View order = builder.empty(DType::kI64, weights.shape());
  builder.add(Sort{true}, order, draws);
  builder.add(Copy{}, out, sliced(order, 1, 0, out.shape()[1]));
}

void check_multinomial(const Tensor& self, int64_t samples, bool replacement, const Tensor& out) {
  require_dtype(self, kFloats);
  require_dtype(out, {DType::kI64});
  require_rank(self, 1, 2);
  const int64_t categories = self.shape().back();
  if (categories == 0) {
    refuse("self has shape {}; it must have at least one category", to_string(self.shape()));
  }
  if (samples < 1) refuse("numsamples is {}; it must be at least 1", samples);
  if (!replacement && samples > categories) {
    refuse("numsamples is {}; without replacement it must be at most the {} categories", samples,
           categories);
  }
  Dims shape = self.shape();
  shape.back() = samples;
  require_shape(out, shape, "numsamples for each row of self");
}

View as_rows(const View& view) { return view.rank() == 1 ? unsqueezed(view, 0) : view; }

}  // namespace

void plan_normal(PlanBuilder builder, const Tensor& self, float mean, float deviation,
                 const Seed& seed) {
  require_deviation(deviation);
  add_normal(builder, self, mean, deviation, seed);
}

void plan_normal_tensor_tensor(PlanBuilder builder, const Tensor& mean, const Tensor& deviation,
                               const Seed& seed, const Tensor& out) {
  for (const Tensor* each : {&mean, &deviation, &out}) require_dtype(*each, kFloats);
  require_broadcast_shape(out, mean, deviation);
  const DType dtype = computed(out.dtype);
  const View spread = builder.empty(dtype, out.shape());
  add_normal(builder, spread, 0, 1, seed);
  builder.add(Map{Formula::kMul, dtype}, spread, spread, broadcast(deviation, out.shape()));
  builder.add(Map{Formula::kAdd, dtype}, out, broadcast(mean, out.shape()), spread);
}

void plan_normal_tensor_float(PlanBuilder builder, const Tensor& mean, float deviation,
                              const Seed& seed, const Tensor& out) {
  require_deviation(deviation);
  plan_normal_tensor_tensor(builder, mean, {"std", Scalar::of(deviation)}, seed, out);
}

void plan_normal_float_tensor(PlanBuilder builder, float mean, const Tensor& deviation,
                              const Seed& seed, const Tensor& out) {
  plan_normal_tensor_tensor(builder, {"mean", Scalar::of(mean)}, deviation, seed, out);
}

void plan_bernoulli(PlanBuilder builder, const Tensor& self, const Tensor& probability,
                    const Seed& seed) {
  if (probability.is_scalar()) {
    require_probability(probability.name, real_value(probability));
  } else {
    require_dtype(probability, kFloats);
  }
  const View chance = probability.is_scalar()
                          ? View::of_constant(probability.constant.to(DType::kF32), self.shape())
                          : broadcast_input(probability, self.shape(), "the output's shape");
  const View draws = add_unit_draws(builder, DType::kF32, self.shape(), seed);
  builder.add(Map{Formula::kLt, DType::kF32}, self, draws, chance);
}

void plan_randperm(PlanBuilder builder, int64_t n, const Seed& seed, const Tensor& out) {
  if (n < 0 || n - 1 > largest_exact_integer(out.dtype)) {
    refuse("n is {}; for out of dtype {}, n - 1 must be in [-1, {}]", n, name(out.dtype),
           largest_exact_integer(out.dtype));
  }
  require_shape(out, {n}, "n elements");
  constexpr int64_t kKeys = int64_t{1} << 48;
  const View keys = builder.empty(DType::kI64, {n});
  add_random(builder, keys, math::UniformIntegers{0, kKeys, {0, kKeys - 1}}, seed);
  builder.add(Sort{false}, out, keys);
}

void plan_multinomial(PlanBuilder builder, const Tensor& self, int64_t samples, bool replacement,
                      const Seed& seed, const Tensor& out) {
  check_multinomial(self, samples, replacement, out);
  const View weights = as_rows(self);
  const View picks = as_rows(out);
  const bool searches = replacement || samples == 1;
  const View draws =
      add_unit_draws(builder, DType::kF64, (searches ? picks : weights).shape(), seed);
  if (out.count() == 0) return;
  (searches ? pick_with_replacement : pick_without_replacement)(builder, picks, weights, draws);
}

void plan_rrelu(PlanBuilder builder, const Tensor& self, const Tensor& noise, const Tensor& lower,
                const Tensor& upper, bool training, const Seed& seed, const Tensor& out) {
  for (const Tensor* each : {&noise, &out}) {
    require_like(*each, self);
  }
  const double low = real_value(lower);
  const double high = real_value(upper);
  const Interval<double> finite{-largest_finite(DType::kF32) / 2, largest_finite(DType::kF32) / 2};
  if (!finite.contains(low) || !finite.contains(high) || low > high) {
    refuse("lower is {} and upper is {}; they must be in that order, and within [{}, {}]", low,
           high, finite.lowest, finite.highest);
  }
  const DType dtype = computed(self.dtype);
  if (!training) {
    builder.add(Map{Formula::kLeakyRelu, dtype, {number((low + high) / 2, dtype)}}, out, self);
    return;
  }
  const auto constant = [&](double value) {
    return View::of_constant(number(value, dtype), self.shape());
  };
  const View draws = add_unit_draws(builder, dtype, self.shape(), seed);
  const View is_positive = builder.empty(DType::kBool, self.shape());
  const View slopes = builder.empty(self.dtype, self.shape());
  builder.add(Map{Formula::kAddScaled, dtype, {number(high - low, dtype)}}, draws, constant(low),
              draws);
  builder.add(Map{Formula::kGt, dtype}, is_positive, self, constant(0));
  builder.add(Map{Formula::kMaskedFill, dtype, {number(1, dtype)}}, slopes, draws, is_positive);
  builder.add(Map{Formula::kMul, dtype}, out, self, slopes);
  builder.add(Copy{}, noise, slopes);
}

void plan_bernoulli_like(PlanBuilder builder, const Tensor& self, const Tensor& probability,
                         const Seed& seed, const Tensor& out) {
  require_like(out, self);
  plan_bernoulli(builder, out, probability, seed);
}

}  // namespace foothill::ops
