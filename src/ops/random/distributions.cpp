// Distributions that are made from uniform draws.
#include <cmath>

#include "aclnnop/aclnn_bernoulli.h"
#include "aclnnop/aclnn_multinomial.h"
#include "aclnnop/aclnn_normal.h"
#include "aclnnop/aclnn_randperm.h"
#include "aclnnop/aclnn_rrelu_with_noise.h"
#include "base/limits.h"
#include "math/formula_list.h"
#include "ops/random/seeding.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr DTypeSet kNumbers = kCommonIntegers | kFloats;

Scalar number(double value, DType dtype) { return Scalar::of(value).to(dtype); }

void require_deviation(float deviation) {
  if (std::isnan(deviation) || deviation < 0) refuse("std is {}; it must be at least 0", deviation);
}

template <class... Seeding>
void add_normal(Plan& plan, const View& out, double mean, double deviation,
                const Seeding&... seeding) {
  const DType dtype = computed(out.dtype);
  const View pairs = add_unit_draws(plan, dtype, {out.count(), 2}, seeding...);
  const auto member = [&](int64_t which) {
    return reshaped(sliced(pairs, 1, which, 1), out.shape()).value_or(pairs);
  };
  plan.add(Map{Formula::kGaussian, dtype, {number(mean, dtype), number(deviation, dtype)}}, out,
           member(0), member(1));
}

constexpr auto kInplaceNormal = [](Plan& plan, const Tensor& self, float mean, float deviation,
                                   const auto&... seeding) {
  require_dtype(self, kFloats);
  require_deviation(deviation);
  add_normal(plan, self, mean, deviation, seeding...);
};

void normal_of_floats(Plan& plan, float mean, float deviation, int64_t seed, int64_t offset,
                      const Tensor& out) {
  kInplaceNormal(plan, out, mean, deviation, seed, offset);
}

void normal_of_tensors(Plan& plan, const Tensor& mean, const Tensor& deviation, int64_t seed,
                       int64_t offset, const Tensor& out) {
  for (const Tensor* each : {&mean, &deviation, &out}) require_dtype(*each, kFloats);
  require_broadcast_shape(out, mean, deviation);
  const DType dtype = computed(out.dtype);
  const View spread = plan.temporary(dtype, out.shape());
  add_normal(plan, spread, 0, 1, seed, offset);
  plan.add(Map{Formula::kMul, dtype}, spread, spread, broadcast(deviation, out.shape()));
  plan.add(Map{Formula::kAdd, dtype}, out, broadcast(mean, out.shape()), spread);
}

void normal_of_means(Plan& plan, const Tensor& mean, float deviation, int64_t seed, int64_t offset,
                     const Tensor& out) {
  require_deviation(deviation);
  normal_of_tensors(plan, mean, {"std", Scalar::of(deviation)}, seed, offset, out);
}

void normal_of_deviations(Plan& plan, float mean, const Tensor& deviation, int64_t seed,
                          int64_t offset, const Tensor& out) {
  normal_of_tensors(plan, {"mean", Scalar::of(mean)}, deviation, seed, offset, out);
}

void bernoulli(Plan& plan, const Tensor& self, const Tensor& probability, int64_t seed,
               int64_t offset) {
  require_dtype(self, kBoolType | kNumbers);
  if (probability.is_scalar()) {
    require_probability(probability.name, real_value(probability));
  } else {
    require_dtype(probability, kFloats);
  }
  const View chance = probability.is_scalar()
                          ? View::of_constant(probability.constant.to(DType::kF32), self.shape())
                          : broadcast_input(probability, self.shape(), "selfRef's shape");
  const View draws = add_unit_draws(plan, DType::kF32, self.shape(), seed, offset);
  plan.add(Map{Formula::kLt, DType::kF32}, self, draws, chance);
}

void randperm(Plan& plan, int64_t n, int64_t seed, int64_t offset, const Tensor& out) {
  require_dtype(out, kNumbers);
  if (n < 0 || n - 1 > largest_exact_integer(out.dtype)) {
    refuse("n is {}; for out of dtype {}, n - 1 must be in [-1, {}]", n, name(out.dtype),
           largest_exact_integer(out.dtype));
  }
  require_shape(out, {n}, "n elements");
  constexpr int64_t kKeys = int64_t{1} << 48;
  const View keys = plan.temporary(DType::kI64, {n});
  add_random(plan, keys, math::UniformIntegers{0, kKeys, {0, kKeys - 1}}, seed, offset);
  plan.add(Sort{false}, out, keys);
}

// Finds each draw among its row's running totals. All three have rows, and the draws are replaced.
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

template <class... Seeding>
void multinomial(Plan& plan, const Tensor& self, int64_t samples, bool replacement,
                 const Seeding&... seeding, const Tensor& out) {
  check_multinomial(self, samples, replacement, out);
  const View weights = as_rows(self);
  const View picks = as_rows(out);
  const bool searches = replacement || samples == 1;
  const View draws =
      add_unit_draws(plan, DType::kF64, (searches ? picks : weights).shape(), seeding...);
  if (out.count() == 0) return;
  (searches ? pick_with_replacement : pick_without_replacement)(plan, picks, weights, draws);
}

void rrelu(Plan& plan, const Tensor& self, const Tensor& noise, const Tensor& lower,
           const Tensor& upper, bool training, int64_t seed, int64_t offset, const Tensor& out) {
  require_dtype(self, kFloats);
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
  const View draws = add_unit_draws(plan, dtype, self.shape(), seed, offset);
  const View is_positive = plan.temporary(DType::kBool, self.shape());
  const View slopes = plan.temporary(self.dtype, self.shape());
  plan.add(Map{Formula::kAddScaled, dtype, {number(high - low, dtype)}}, draws, constant(low),
           draws);
  plan.add(Map{Formula::kGt, dtype}, is_positive, self, constant(0));
  plan.add(Map{Formula::kMaskedFill, dtype, {number(1, dtype)}}, slopes, draws, is_positive);
  plan.add(Map{Formula::kMul, dtype}, out, self, slopes);
  plan.add(Copy{}, noise, slopes);
}

}  // namespace

aclnnStatus aclnnInplaceNormalGetWorkspaceSize(aclTensor* selfRef, float mean, float std,
                                               int64_t seed, int64_t offset,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceNormal", kInplaceNormal, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, mean, std, seed, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceNormal)

aclnnStatus aclnnInplaceNormalTensorGetWorkspaceSize(aclTensor* selfRef, float mean, float std,
                                                     const aclTensor* seedTensor,
                                                     const aclTensor* offsetTensor, int64_t offset,
                                                     uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnInplaceNormalTensor", kInplaceNormal, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, mean, std, In{"seedTensor", seedTensor},
                 In{"offsetTensor", offsetTensor}, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceNormalTensor)

aclnnStatus aclnnNormalFloatFloatGetWorkspaceSize(float mean, float std, int64_t seed,
                                                  int64_t offset, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnNormalFloatFloat", normal_of_floats, {workspaceSize, executor}, mean, std,
                 seed, offset, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNormalFloatFloat)

aclnnStatus aclnnNormalFloatTensorGetWorkspaceSize(float mean, const aclTensor* std, int64_t seed,
                                                   int64_t offset, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnNormalFloatTensor", normal_of_deviations, {workspaceSize, executor}, mean,
                 In{"std", std}, seed, offset, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNormalFloatTensor)

aclnnStatus aclnnNormalTensorFloatGetWorkspaceSize(const aclTensor* mean, float std, int64_t seed,
                                                   int64_t offset, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnNormalTensorFloat", normal_of_means, {workspaceSize, executor},
                 In{"mean", mean}, std, seed, offset, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNormalTensorFloat)

aclnnStatus aclnnNormalTensorTensorGetWorkspaceSize(const aclTensor* mean, const aclTensor* std,
                                                    int64_t seed, int64_t offset, aclTensor* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnNormalTensorTensor", normal_of_tensors, {workspaceSize, executor},
                 In{"mean", mean}, In{"std", std}, seed, offset, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNormalTensorTensor)

aclnnStatus aclnnInplaceBernoulliGetWorkspaceSize(aclTensor* selfRef, const aclScalar* prob,
                                                  int64_t seed, int64_t offset,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnInplaceBernoulli", bernoulli, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, ScalarIn{"prob", prob}, seed, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceBernoulli)

aclnnStatus aclnnInplaceBernoulliTensorGetWorkspaceSize(aclTensor* selfRef, const aclTensor* prob,
                                                        int64_t seed, int64_t offset,
                                                        uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare("aclnnInplaceBernoulliTensor", bernoulli, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"prob", prob}, seed, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceBernoulliTensor)

aclnnStatus aclnnRandpermGetWorkspaceSize(int64_t n, int64_t seed, int64_t offset, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRandperm", randperm, {workspaceSize, executor}, n, seed, offset,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRandperm)

aclnnStatus aclnnMultinomialGetWorkspaceSize(const aclTensor* self, int64_t numsamples,
                                             bool replacement, int64_t seed, int64_t offset,
                                             aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnMultinomial", multinomial<int64_t, int64_t>, {workspaceSize, executor},
                 In{"self", self}, numsamples, replacement, seed, offset, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMultinomial)

aclnnStatus aclnnMultinomialTensorGetWorkspaceSize(const aclTensor* self, int64_t numsamples,
                                                   bool replacement, const aclTensor* seedTensor,
                                                   const aclTensor* offsetTensor, int64_t offset,
                                                   aclTensor* out, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnMultinomialTensor", multinomial<Tensor, Tensor, int64_t>,
                 {workspaceSize, executor}, In{"self", self}, numsamples, replacement,
                 In{"seedTensor", seedTensor}, In{"offsetTensor", offsetTensor}, offset,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMultinomialTensor)

aclnnStatus aclnnRReluWithNoiseGetWorkspaceSize(const aclTensor* self, aclTensor* noiseRef,
                                                const aclScalar* lower, const aclScalar* upper,
                                                bool training, int64_t seed, int64_t offset,
                                                aclTensor* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnRReluWithNoise", rrelu, {workspaceSize, executor}, In{"self", self},
                 InOut{"noiseRef", noiseRef}, ScalarIn{"lower", lower}, ScalarIn{"upper", upper},
                 training, seed, offset, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRReluWithNoise)

aclnnStatus aclnnInplaceRReluWithNoiseGetWorkspaceSize(aclTensor* selfRef, aclTensor* noiseRef,
                                                       const aclScalar* lower,
                                                       const aclScalar* upper, bool training,
                                                       int64_t seed, int64_t offset,
                                                       uint64_t* workspaceSize,
                                                       aclOpExecutor** executor) {
  return prepare("aclnnInplaceRReluWithNoise", in_place(rrelu), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, InOut{"noiseRef", noiseRef}, ScalarIn{"lower", lower},
                 ScalarIn{"upper", upper}, training, seed, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceRReluWithNoise)
