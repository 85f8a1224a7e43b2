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

void add_normal(Plan& plan, const View& out, double mean, double deviation, const Seed& seed) {
  const DType dtype = out.dtype == DType::kF64 ? DType::kF64 : DType::kF32;
  const View pairs = add_unit_draws(plan, dtype, {out.count(), 2}, seed);
  const auto member = [&](int64_t which) {
    return reshaped(sliced(pairs, 1, which, 1), out.shape()).value_or(pairs);
  };
  plan.add(Map{Formula::kGaussian, dtype, {number(mean, dtype), number(deviation, dtype)}}, out,
           member(0), member(1));
}

// A binary search for each draw in its row's cumulative weights. The draws are overwritten.
void pick_with_replacement(Plan& plan, const View& out, const View& weights, const View& draws) {
  const int64_t rows = weights.shape()[0];
  const int64_t categories = weights.shape()[1];
  const View totals = plan.temporary(DType::kF64, weights.shape());
  plan.add(Scan{math::Combine::kAdd, DType::kF64}, totals, weights);
  plan.add(Map{Formula::kMul, DType::kF64}, draws, draws,
           broadcast(sliced(totals, 1, categories - 1, 1), out.shape()));

  const View row_starts = plan.temporary(DType::kI64, {rows, 1});
  plan.add(Iota{Scalar::of(int64_t{0}), Scalar::of(categories)}, row_starts);
  const View starts = broadcast(row_starts, out.shape());
  const View positions = plan.temporary(DType::kI64, out.shape());
  const View probed = plan.temporary(DType::kF64, out.shape());
  const View flat = reshaped(totals, {totals.count()}).value_or(totals);
  plan.add(Copy{}, positions, starts);
  for (int64_t left = categories; left > 1; left -= left / 2) {
    const int64_t stride = left / 2;
    plan.add(Gather{}, probed, sliced(flat, 0, stride - 1, flat.count() - (stride - 1)), positions);
    plan.add(Map{Formula::kSearchStep, DType::kF64, {Scalar::of(stride).to(DType::kF64)}},
             positions, positions, probed, draws);
  }
  plan.add(Map{Formula::kSub, DType::kI64}, out, positions, starts);
}

// There is a draw for each weight.
void pick_without_replacement(Plan& plan, const View& out, const View& weights, const View& draws) {
  plan.add(Map{Formula::kRaceScore, DType::kF64}, draws, weights, draws);
  const View order = plan.temporary(DType::kI64, weights.shape());
  plan.add(Sort{true}, order, draws);
  plan.add(Copy{}, out, sliced(order, 1, 0, out.shape()[1]));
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

void plan_normal(Plan& plan, const Tensor& self, float mean, float deviation, const Seed& seed) {
  require_deviation(deviation);
  add_normal(plan, self, mean, deviation, seed);
}

void plan_normal_tensor_tensor(Plan& plan, const Tensor& mean, const Tensor& deviation,
                               const Seed& seed, const Tensor& out) {
  for (const Tensor* each : {&mean, &deviation, &out}) require_dtype(*each, kFloats);
  require_broadcast_shape(out, mean, deviation);
  const DType dtype = computed(out.dtype);
  const View spread = plan.temporary(dtype, out.shape());
  add_normal(plan, spread, 0, 1, seed);
  plan.add(Map{Formula::kMul, dtype}, spread, spread, broadcast(deviation, out.shape()));
  plan.add(Map{Formula::kAdd, dtype}, out, broadcast(mean, out.shape()), spread);
}

void plan_normal_tensor_float(Plan& plan, const Tensor& mean, float deviation, const Seed& seed,
                              const Tensor& out) {
  require_deviation(deviation);
  plan_normal_tensor_tensor(plan, mean, {"std", Scalar::of(deviation)}, seed, out);
}

void plan_normal_float_tensor(Plan& plan, float mean, const Tensor& deviation, const Seed& seed,
                              const Tensor& out) {
  plan_normal_tensor_tensor(plan, {"mean", Scalar::of(mean)}, deviation, seed, out);
}

void plan_bernoulli(Plan& plan, const Tensor& self, const Tensor& probability, const Seed& seed) {
  if (probability.is_scalar()) {
    require_probability(probability.name, real_value(probability));
  } else {
    require_dtype(probability, kFloats);
  }
  const View chance = probability.is_scalar()
                          ? View::of_constant(probability.constant.to(DType::kF32), self.shape())
                          : broadcast_input(probability, self.shape(), "selfRef's shape");
  const View draws = add_unit_draws(plan, DType::kF32, self.shape(), seed);
  plan.add(Map{Formula::kLt, DType::kF32}, self, draws, chance);
}

void plan_randperm(Plan& plan, int64_t n, const Seed& seed, const Tensor& out) {
  if (n < 0 || n - 1 > largest_exact_integer(out.dtype)) {
    refuse("n is {}; for out of dtype {}, n - 1 must be in [-1, {}]", n, name(out.dtype),
           largest_exact_integer(out.dtype));
  }
  require_shape(out, {n}, "n elements");
  constexpr int64_t kKeys = int64_t{1} << 48;
  const View keys = plan.temporary(DType::kI64, {n});
  add_random(plan, keys, math::UniformIntegers{0, kKeys, {0, kKeys - 1}}, seed);
  plan.add(Sort{false}, out, keys);
}

void plan_multinomial(Plan& plan, const Tensor& self, int64_t samples, bool replacement,
                      const Seed& seed, const Tensor& out) {
  check_multinomial(self, samples, replacement, out);
  const View weights = as_rows(self);
  const View picks = as_rows(out);
  const bool searches = replacement || samples == 1;
  const View draws = add_unit_draws(plan, DType::kF64, (searches ? picks : weights).shape(), seed);
  if (out.count() == 0) return;
  (searches ? pick_with_replacement : pick_without_replacement)(plan, picks, weights, draws);
}

void plan_rrelu(Plan& plan, const Tensor& self, const Tensor& noise, const Tensor& lower,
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
    plan.add(Map{Formula::kLeakyRelu, dtype, {number((low + high) / 2, dtype)}}, out, self);
    return;
  }
  const auto constant = [&](double value) {
    return View::of_constant(number(value, dtype), self.shape());
  };
  const View draws = add_unit_draws(plan, dtype, self.shape(), seed);
  const View is_positive = plan.temporary(DType::kBool, self.shape());
  const View slopes = plan.temporary(self.dtype, self.shape());
  plan.add(Map{Formula::kAddScaled, dtype, {number(high - low, dtype)}}, draws, constant(low),
           draws);
  plan.add(Map{Formula::kGt, dtype}, is_positive, self, constant(0));
  plan.add(Map{Formula::kMaskedFill, dtype, {number(1, dtype)}}, slopes, draws, is_positive);
  plan.add(Map{Formula::kMul, dtype}, out, self, slopes);
  plan.add(Copy{}, noise, slopes);
}

}  // namespace foothill::ops
