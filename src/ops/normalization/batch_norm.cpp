#include "aclnnop/aclnn_batch_norm.h"

#include "aclnnop/aclnn_batch_norm_backward.h"
#include "aclnnop/aclnn_sync_batch_norm.h"
#include "ops/common/operator.h"
#include "ops/common/saved.h"
#include "ops/normalization/norms.h"

using namespace foothill;
using namespace foothill::ops;
using enum Formula;

namespace {

constexpr const char* kPerChannel = "one element for each channel";

// A source [N, C, ...] and what goes with it, arranged as a Norm: [N, area, C, 1, 1] and [C, 1, 1].
class Channels {
 public:
  Channels(Plan& plan, const Tensor& input)
      : bench(plan, computed(checked(input).dtype)),
        wide(plan, DType::kF64),
        input_(input),
        shape_{input.shape()[0], input.shape()[1], input.layout.dimensions(2, input.rank()).count(),
               1, 1} {}

  int64_t count() const { return shape_[1]; }
  double elements_in_each() const { return static_cast<double>(shape_[0] * shape_[2]); }
  Dims shape_of_each() const { return {count(), 1, 1}; }

  View whole(const Tensor& tensor) {
    require_floats_like(tensor, input_);
    return transposed(bench.read_as(tensor, shape_), 1, 2);
  }

  void write_whole(const View& out, FunctionRef<void(const View&)> write) {
    bench.write_as(out, shape_, [&](const View& view) { write(transposed(view, 1, 2)); });
  }

  View each(const Tensor& tensor) const {
    require_floats(tensor, {count()}, kPerChannel);
    return unsqueezed(unsqueezed(tensor, 1), 2);
  }

  View each(const MaybeTensor& tensor, double otherwise) {
    return tensor ? each(*tensor) : bench.fresh_of(shape_of_each(), otherwise);
  }

  View each_needed(const MaybeTensor& tensor, const char* name, bool training) const {
    if (!tensor) refuse("{} is null; it is required when training is {}", name, training);
    return each(*tensor);
  }

  View rstd_of(const View& variance, double epsilon) {
    return wide.map(kRsqrt, {wide.map(kAdd, {variance, wide.constant(epsilon)})});
  }

  // The devices' counts of elements in a channel. This device's own stands for those that are a
  // 16-bit rounding of it, since devices usually have equal batches.
  View exact_counts(const Tensor& counts) const {
    require_dtype(counts, kFloats | kIndexTypes);
    if (!kFloat16Types.contains(counts.dtype)) return counts;
    return unrounded(wide.plan(), counts, wide.constant(elements_in_each()));
  }

  Workbench bench;
  Workbench wide;  // For statistics: the variance of f32 numbers may be beyond f32.

 private:
  static const Tensor& checked(Tensor&& input) = delete;
  static const Tensor& checked(const Tensor& input) {
    require_dtype(input, kFloats);
    require_rank(input, 2, kUsualMaxRank);
    return input;
  }

  const Tensor& input_;
  Dims shape_;
};

struct Moments {
  View mean;
  View variance;
};

// Hands each range of channels on while it is in cache, as half of each element's distance from
// the mean. The whole distance might overflow.
Moments measure(Channels& channels, const View& source,
                FunctionRef<void(Range, const View& half_centred, const View& variance)> then) {
  Workbench& bench = channels.bench;
  Workbench& wide = channels.wide;
  Moments all{bench.fresh(channels.shape_of_each()), wide.fresh(channels.shape_of_each())};
  const bool interleaves = source.layout.strides[2] == 1;
  const int64_t length = interleaves ? channels.count() : piece_length(source.shape(), 2);
  bench.for_each_piece(channels.count(), length, [&](Range range) {
    const View x = part_of(source, 2, range);
    const SplitMean mean = split_mean(bench, x);
    bench.put(part_of(all.mean, 0, range), mean.rounded);
    const View offset = bench.map(kMul, {mean.residual, bench.constant(-0.5)});
    const View half_centred =
        bench.map(kCentredAffine, {x, mean.rounded, bench.constant(0.5), offset});
    const View norm = reduce_samples(bench, Reduce::Kind::kNorm, half_centred);
    const View variance = part_of(all.variance, 0, range);
    wide.put(variance, kMulScaled, {norm, norm}, {4 / channels.elements_in_each()});
    then(range, half_centred, variance);
  });
  return all;
}

Moments measure(Channels& channels, const View& source) {
  return measure(channels, source, [](Range, const View&, const View&) {});
}

void update_running(Channels& channels, const MaybeTensor& running, const View& value,
                    double momentum, double factor = 1) {
  if (!running) return;
  const View old = channels.each(*running);
  channels.wide.put(old, kWeightedSum, {old, value}, {1 - momentum, momentum * factor});
}

void apply_statistics(Channels& channels, const Tensor& input, const MaybeTensor& weight,
                      const MaybeTensor& bias, const View& mean, const View& rstd,
                      const Tensor& out) {
  require_floats_like(out, input);
  Workbench& bench = channels.bench;
  const View slope = bench.map(kMul, {rstd, channels.each(weight, 1)});
  const View offset = bench.converted(channels.each(bias, 0));
  const View centre = bench.converted(mean);
  const View source = channels.whole(input);
  channels.write_whole(out, [&](const View& y) {
    bench.put(y, kCentredAffine, {source, centre, slope, offset});
  });
}

void batch_norm(Plan& plan, const Tensor& input, const MaybeTensor& weight, const MaybeTensor& bias,
                const MaybeTensor& running_mean, const MaybeTensor& running_variance, bool training,
                double momentum, double epsilon, const Tensor& out, const Tensor& saved_mean,
                const Tensor& saved_rstd) {
  Channels channels(plan, input);
  require_epsilon(epsilon, "eps");
  require_dtype(saved_mean, kFloats);
  require_dtype(saved_rstd, kFloats);
  if (!training) {
    const View mean = channels.each_needed(running_mean, "runningMeanRefOptional", training);
    const View variance = channels.each_needed(running_variance, "runningVarRefOptional", training);
    const View rstd = channels.rstd_of(variance, epsilon);
    apply_statistics(channels, input, weight, bias, mean, rstd, out);
    // Newer torch-npu wheels return these with a value for each channel, and older ones empty.
    const Dims each{channels.count()};
    if (saved_mean.shape() == each) channels.bench.put(channels.each(saved_mean), mean);
    if (saved_rstd.shape() == each) channels.bench.put(channels.each(saved_rstd), rstd);
    return;
  }
  require_floats_like(out, input);
  Workbench& bench = channels.bench;
  const View source = channels.whole(input);
  const View weights = channels.each(weight, 1);
  const View biases = bench.converted(channels.each(bias, 0));
  Moments moments;
  channels.write_whole(out, [&](const View& y) {
    moments =
        measure(channels, source, [&](Range range, const View& half_centred, const View& variance) {
          const View slope = bench.map(
              kMulScaled, {channels.rstd_of(variance, epsilon), part_of(weights, 0, range)}, {2});
          bench.put(part_of(y, 2, range), kAffine,
                    {half_centred, slope, part_of(biases, 0, range)});
        });
  });
  if (const double count = channels.elements_in_each(); count > 0) {
    update_running(channels, running_mean, moments.mean, momentum);
    update_running(channels, running_variance, moments.variance, momentum, count / (count - 1));
  }
  bench.put(channels.each(saved_mean), moments.mean);
  bench.put(channels.each(saved_rstd), channels.rstd_of(moments.variance, epsilon));
}

void batch_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& input,
                         const MaybeTensor& weight, const MaybeTensor& running_mean,
                         const MaybeTensor& running_variance, const MaybeTensor& saved_mean,
                         const MaybeTensor& saved_rstd, bool training, double epsilon,
                         const Dims& mask, const MaybeTensor& of_input,
                         const MaybeTensor& of_weight, const MaybeTensor& of_bias) {
  Channels channels(plan, input);
  require_epsilon(epsilon, "eps");
  for (const MaybeTensor* statistic :
       {&running_mean, &running_variance, &saved_mean, &saved_rstd}) {
    if (*statistic) require_dtype(**statistic, kFloats);
  }
  Norm norm{channels.whole(input), channels.whole(gradient), {}, {}, channels.each(weight, 1)};
  if (training) {
    norm.mean = channels.each_needed(saved_mean, "saveMeanOptional", training);
    norm.rstd = channels.each_needed(saved_rstd, "saveInvstdOptional", training);
    norm.saved_mean_dtype = norm.mean.dtype;
    if (kFloat16Types.contains(norm.rstd.dtype)) {
      const View variance = measure(channels, norm.source).variance;
      norm.rstd = unrounded(plan, norm.rstd, channels.rstd_of(variance, epsilon));
    }
  } else {
    norm.mean = channels.each_needed(running_mean, "runningMeanOptional", training);
    norm.rstd = channels.rstd_of(
        channels.each_needed(running_variance, "runningVarOptional", training), epsilon);
    norm.measures = Norm::Measures::kNone;
  }
  const NormGradients out =
      wanted_gradients(mask, {of_input, of_weight, of_bias}, input, {channels.count()});
  if (!out.source) return add_norm_gradients(channels.bench, norm, out);
  channels.write_whole(*out.source, [&](const View& view) {
    add_norm_gradients(channels.bench, norm, {view, out.weight, out.bias});
  });
}

void statistics(Plan& plan, const Tensor& input, double epsilon, const Tensor& mean,
                const Tensor& rstd) {
  Channels channels(plan, input);
  require_epsilon(epsilon, "eps");
  const Moments moments = measure(channels, channels.whole(input));
  channels.bench.put(channels.each(mean), moments.mean);
  channels.bench.put(channels.each(rstd), channels.rstd_of(moments.variance, epsilon));
}

void normalise(Plan& plan, const Tensor& input, const MaybeTensor& weight, const MaybeTensor& bias,
               const Tensor& mean, const Tensor& rstd, double /*epsilon*/, const Tensor& out) {
  Channels channels(plan, input);
  apply_statistics(channels, input, weight, bias, channels.each(mean), channels.each(rstd), out);
}

void gather_statistics(Plan& plan, const Tensor& input, const Tensor& means, const Tensor& rstds,
                       const MaybeTensor& running_mean, const MaybeTensor& running_variance,
                       double momentum, double epsilon, const Tensor& counts,
                       const Tensor& mean_out, const Tensor& rstd_out) {
  Channels channels(plan, input);
  require_epsilon(epsilon, "eps");
  const View sizes = channels.exact_counts(counts);
  require_rank(counts, 1);
  require_floats(means, {counts.count(), channels.count()}, "a row of channels for each count");
  require_floats_like(rstds, means);
  Workbench& bench = channels.wide;
  const auto parts = [](const View& view) { return unsqueezed(transposed(view, 0, 1), 1); };
  const View total = bench.sum(sizes);
  const View shares = bench.map(kDiv, {sizes, total});
  // The statistics of a part without elements may be anything.
  const auto average = [&](const View& terms) {
    return bench.sum(bench.map(kWhere, {sizes, bench.map(kMul, {terms, shares}), sizes}));
  };
  const View mean = average(parts(means));
  const View deviations = bench.map(kReciprocal, {parts(rstds)});
  const View distances = bench.map(kSub, {parts(means), mean});
  const View variances = bench.map(kAffine, {deviations, deviations, bench.constant(-epsilon)});
  const View variance = average(bench.map(kAffine, {distances, distances, variances}));
  const View unbiasing = bench.map(kDiv, {total, bench.map(kSub, {total, bench.constant(1)})});
  update_running(channels, running_mean, mean, momentum);
  update_running(channels, running_variance, bench.map(kMul, {variance, unbiasing}), momentum);
  bench.put(channels.each(mean_out), mean);
  bench.put(channels.each(rstd_out), channels.rstd_of(variance, epsilon));
}

void reduce_backward(Plan& plan, const Tensor& gradient, const Tensor& input, const Tensor& mean,
                     const Tensor& rstd, const MaybeTensor& weight, bool for_input, bool for_weight,
                     bool for_bias, const MaybeTensor& sum_out, const MaybeTensor& centred_sum_out,
                     const MaybeTensor& of_weight, const MaybeTensor& of_bias) {
  Channels channels(plan, input);
  Workbench& bench = channels.bench;
  if (weight) require_floats(*weight, {channels.count()}, kPerChannel);
  const View ones = channels.each({}, 1);
  const View sum = bench.fresh(channels.shape_of_each());
  const View centred_sum = bench.fresh(channels.shape_of_each());
  add_norm_gradients(bench,
                     {channels.whole(input), channels.whole(gradient), channels.each(mean), ones,
                      ones, Norm::Measures::kNone},
                     {{}, centred_sum, sum});
  const auto give = [&](bool wanted, const char* flag, const MaybeTensor& out, const View& value) {
    if (!wanted) return;
    if (!out) refuse("{} is true, but an output that it asks for is null; pass one", flag);
    bench.put(channels.each(*out), value);
  };
  const View weight_gradient = bench.map(kMul, {centred_sum, channels.each(rstd)});
  give(for_input, "inputG", sum_out, sum);
  give(for_input, "inputG", centred_sum_out, centred_sum);
  give(for_weight, "weightG", of_weight, weight_gradient);
  give(for_bias, "biasG", of_bias, sum);
}

void finish_backward(Plan& plan, const Tensor& gradient, const Tensor& input, const Tensor& mean,
                     const Tensor& rstd, const MaybeTensor& weight, const Tensor& sum,
                     const Tensor& centred_sum, const Tensor& counts, const Tensor& out) {
  Channels channels(plan, input);
  const View sizes = channels.exact_counts(counts);
  require_floats_like(out, input);
  Workbench& bench = channels.bench;
  Workbench& wide = channels.wide;
  const Norm norm{channels.whole(input), channels.whole(gradient),
                  bench.converted(channels.each(mean)), bench.converted(channels.each(rstd)),
                  bench.converted(channels.each(weight, 1))};
  const View total = wide.sum(wide.read_as(sizes, {counts.count()}));
  const View share = wide.map(kDiv, {norm.weight, total});
  const View offset = bench.converted(wide.map(kMul, {channels.each(sum), share}));
  const View covariance = wide.map(kMul, {channels.each(centred_sum), share});
  const View slope =
      bench.converted(wide.map(kMul, {wide.map(kMul, {covariance, norm.rstd}), norm.rstd}));
  channels.write_whole(
      out, [&](const View& view) { add_source_gradient(bench, norm, slope, offset, view); });
}

}  // namespace

aclnnStatus aclnnBatchNormGetWorkspaceSize(const aclTensor* input, const aclTensor* weightOptional,
                                           const aclTensor* biasOptional,
                                           aclTensor* runningMeanRefOptional,
                                           aclTensor* runningVarRefOptional, bool training,
                                           double momentum, double eps, aclTensor* out,
                                           aclTensor* saveMeanOut, aclTensor* saveInvstdOut,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(
      "aclnnBatchNorm", batch_norm, {workspaceSize, executor}, In{"input", input},
      Optional(In{"weightOptional", weightOptional}), Optional(In{"biasOptional", biasOptional}),
      Optional(InOut{"runningMeanRefOptional", runningMeanRefOptional}),
      Optional(InOut{"runningVarRefOptional", runningVarRefOptional}), training, momentum, eps,
      Out{"out", out}, Out{"saveMeanOut", saveMeanOut}, Out{"saveInvstdOut", saveInvstdOut});
}
FOOTHILL_PHASE_TWO(aclnnBatchNorm)

aclnnStatus aclnnBatchNormBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* weightOptional,
    const aclTensor* runningMeanOptional, const aclTensor* runningVarOptional,
    const aclTensor* saveMeanOptional, const aclTensor* saveInvstdOptional, bool training,
    double eps, const aclBoolArray* outputMask, aclTensor* gradInputOutOptional,
    aclTensor* gradWeightOutOptional, aclTensor* gradBiasOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnBatchNormBackward", batch_norm_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"input", input},
                 Optional(In{"weightOptional", weightOptional}),
                 Optional(In{"runningMeanOptional", runningMeanOptional}),
                 Optional(In{"runningVarOptional", runningVarOptional}),
                 Optional(In{"saveMeanOptional", saveMeanOptional}),
                 Optional(In{"saveInvstdOptional", saveInvstdOptional}), training, eps,
                 BoolsIn{"outputMask", outputMask},
                 Optional(Out{"gradInputOutOptional", gradInputOutOptional}),
                 Optional(Out{"gradWeightOutOptional", gradWeightOutOptional}),
                 Optional(Out{"gradBiasOutOptional", gradBiasOutOptional}));
}
FOOTHILL_PHASE_TWO(aclnnBatchNormBackward)

aclnnStatus aclnnBatchNormStatsGetWorkspaceSize(const aclTensor* input, double eps,
                                                aclTensor* meanOut, aclTensor* invstdOut,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnBatchNormStats", statistics, {workspaceSize, executor}, In{"input", input},
                 eps, Out{"meanOut", meanOut}, Out{"invstdOut", invstdOut});
}
FOOTHILL_PHASE_TWO(aclnnBatchNormStats)

aclnnStatus aclnnBatchNormGatherStatsWithCountsGetWorkspaceSize(
    const aclTensor* input, const aclTensor* mean, const aclTensor* invstd,
    aclTensor* runningMeanRefOptional, aclTensor* runningVarRefOptional, double momentum,
    double eps, const aclTensor* counts, aclTensor* meanOut, aclTensor* invstdOut,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnBatchNormGatherStatsWithCounts", gather_statistics,
                 {workspaceSize, executor}, In{"input", input}, In{"mean", mean},
                 In{"invstd", invstd},
                 Optional(InOut{"runningMeanRefOptional", runningMeanRefOptional}),
                 Optional(InOut{"runningVarRefOptional", runningVarRefOptional}), momentum, eps,
                 In{"counts", counts}, Out{"meanOut", meanOut}, Out{"invstdOut", invstdOut});
}
FOOTHILL_PHASE_TWO(aclnnBatchNormGatherStatsWithCounts)

aclnnStatus aclnnBatchNormElemtGetWorkspaceSize(const aclTensor* input,
                                                const aclTensor* weightOptional,
                                                const aclTensor* biasOptional,
                                                const aclTensor* mean, const aclTensor* invstd,
                                                double eps, aclTensor* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnBatchNormElemt", normalise, {workspaceSize, executor}, In{"input", input},
                 Optional(In{"weightOptional", weightOptional}),
                 Optional(In{"biasOptional", biasOptional}), In{"mean", mean}, In{"invstd", invstd},
                 eps, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBatchNormElemt)

aclnnStatus aclnnBatchNormReduceBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* mean,
    const aclTensor* invstd, const aclTensor* weightOptional, bool inputG, bool weightG, bool biasG,
    aclTensor* sumDyOutOptional, aclTensor* sumDyXmuOutOptional, aclTensor* gradWeightOutOptional,
    aclTensor* gradBiasOutOptional, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnBatchNormReduceBackward", reduce_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"input", input}, In{"mean", mean},
                 In{"invstd", invstd}, Optional(In{"weightOptional", weightOptional}), inputG,
                 weightG, biasG, Optional(Out{"sumDyOutOptional", sumDyOutOptional}),
                 Optional(Out{"sumDyXmuOutOptional", sumDyXmuOutOptional}),
                 Optional(Out{"gradWeightOutOptional", gradWeightOutOptional}),
                 Optional(Out{"gradBiasOutOptional", gradBiasOutOptional}));
}
FOOTHILL_PHASE_TWO(aclnnBatchNormReduceBackward)

aclnnStatus aclnnBatchNormElemtBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* mean,
    const aclTensor* invstd, const aclTensor* weightOptional, const aclTensor* sumDy,
    const aclTensor* sumDyXmu, const aclTensor* counts, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnBatchNormElemtBackward", finish_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"input", input}, In{"mean", mean},
                 In{"invstd", invstd}, Optional(In{"weightOptional", weightOptional}),
                 In{"sumDy", sumDy}, In{"sumDyXmu", sumDyXmu}, In{"counts", counts},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnBatchNormElemtBackward)
