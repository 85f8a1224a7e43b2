// Batch norm, its gradient, and the stages of SyncBatchNorm.
#include "ops/common/saved.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {

using enum Formula;

namespace {

constexpr const char* kPerChannel = "one element for each channel";

// A source [N, C, ...] and what goes with it, arranged as a Norm: [N, area, C, 1, 1] and [C, 1, 1].
class Channels {
 public:
  Channels(Plan& plan, const Tensor& input)
      : builder(plan, computed(checked(input).dtype)),
        wide(plan, DType::kF64),
        input_(input),
        shape_{input.shape()[0], input.shape()[1], input.layout.dimensions(2, input.rank()).count(),
               1, 1} {}

  int64_t count() const { return shape_[1]; }
  double elements_in_each() const { return static_cast<double>(shape_[0] * shape_[2]); }
  Dims shape_of_each() const { return {count(), 1, 1}; }

  View whole(const Tensor& tensor) {
    require_floats_like(tensor, input_);
    return transposed(builder.reshape(tensor, shape_), 1, 2);
  }

  void write_whole(const View& out, FunctionRef<void(const View&)> write) {
    builder.write_reshaped(out, shape_, [&](const View& view) { write(transposed(view, 1, 2)); });
  }

  View each(const Tensor& tensor) const {
    require_floats(tensor, {count()}, kPerChannel);
    return unsqueezed(unsqueezed(tensor, 1), 2);
  }

  View each(const MaybeTensor& tensor, double otherwise) {
    return tensor ? each(*tensor) : builder.full(shape_of_each(), otherwise);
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

  PlanBuilder builder;
  PlanBuilder wide;  // For statistics: the variance of f32 numbers may be beyond f32.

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

// Calls `then` for each tile of channels while it is in cache, with (x - mean) / 2. The whole
// difference might overflow.
Moments compute_moments(
    Channels& channels, const View& source,
    FunctionRef<void(Range, const View& half_centred, const View& variance)> then) {
  PlanBuilder& builder = channels.builder;
  PlanBuilder& wide = channels.wide;
  Moments all{builder.empty(channels.shape_of_each()), wide.empty(channels.shape_of_each())};
  const bool interleaves = source.layout.strides[2] == 1;
  const int64_t length = interleaves ? channels.count() : tile_length(source.shape(), 2);
  builder.for_each_tile(channels.count(), length, [&](Range range) {
    const View x = part_of(source, 2, range);
    const SplitMean mean = split_mean(builder, x);
    builder.store(part_of(all.mean, 0, range), mean.rounded);
    const View offset = builder.map(kMul, {mean.residual, builder.constant(-0.5)});
    const View half_centred =
        builder.map(kCentredAffine, {x, mean.rounded, builder.constant(0.5), offset});
    const View norm = reduce_samples(builder, Reduce::Kind::kNorm, half_centred);
    const View variance = part_of(all.variance, 0, range);
    wide.store(variance, kMulScaled, {norm, norm}, {4 / channels.elements_in_each()});
    then(range, half_centred, variance);
  });
  return all;
}

Moments compute_moments(Channels& channels, const View& source) {
  return compute_moments(channels, source, [](Range, const View&, const View&) {});
}

void update_running(Channels& channels, const MaybeTensor& running, const View& value,
                    double momentum, double factor = 1) {
  if (!running) return;
  const View old = channels.each(*running);
  channels.wide.store(old, kWeightedSum, {old, value}, {1 - momentum, momentum * factor});
}

void apply_statistics(Channels& channels, const Tensor& input, const MaybeTensor& weight,
                      const MaybeTensor& bias, const View& mean, const View& rstd,
                      const Tensor& out) {
  require_floats_like(out, input);
  PlanBuilder& builder = channels.builder;
  const View slope = builder.map(kMul, {rstd, channels.each(weight, 1)});
  const View offset = builder.cast(channels.each(bias, 0));
  const View centre = builder.cast(mean);
  const View source = channels.whole(input);
  channels.write_whole(out, [&](const View& y) {
    builder.store(y, kCentredAffine, {source, centre, slope, offset});
  });
}

}  // namespace

void plan_batch_norm(Plan& plan, const Tensor& input, const MaybeTensor& weight,
                     const MaybeTensor& bias, const MaybeTensor& running_mean,
                     const MaybeTensor& running_variance, bool training, double momentum,
                     double epsilon, const Tensor& out, const Tensor& saved_mean,
                     const Tensor& saved_rstd) {
  Channels channels(plan, input);
  require_epsilon(epsilon, "eps");
  if (!training) {
    const View mean = channels.each_needed(running_mean, "runningMeanRefOptional", training);
    const View variance = channels.each_needed(running_variance, "runningVarRefOptional", training);
    const View rstd = channels.rstd_of(variance, epsilon);
    apply_statistics(channels, input, weight, bias, mean, rstd, out);
    // Newer torch-npu wheels return these with a value for each channel, and older ones empty.
    const Dims each{channels.count()};
    if (saved_mean.shape() == each) channels.builder.store(channels.each(saved_mean), mean);
    if (saved_rstd.shape() == each) channels.builder.store(channels.each(saved_rstd), rstd);
    return;
  }
  require_floats_like(out, input);
  PlanBuilder& builder = channels.builder;
  const View source = channels.whole(input);
  const View weights = channels.each(weight, 1);
  const View biases = builder.cast(channels.each(bias, 0));
  Moments moments;
  channels.write_whole(out, [&](const View& y) {
    moments = compute_moments(
        channels, source, [&](Range range, const View& half_centred, const View& variance) {
          const View slope = builder.map(
              kMulScaled, {channels.rstd_of(variance, epsilon), part_of(weights, 0, range)}, {2});
          builder.store(part_of(y, 2, range), kAffine,
                        {half_centred, slope, part_of(biases, 0, range)});
        });
  });
  if (const double count = channels.elements_in_each(); count > 0) {
    update_running(channels, running_mean, moments.mean, momentum);
    update_running(channels, running_variance, moments.variance, momentum, count / (count - 1));
  }
  builder.store(channels.each(saved_mean), moments.mean);
  builder.store(channels.each(saved_rstd), channels.rstd_of(moments.variance, epsilon));
}

void plan_batch_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& input,
                              const MaybeTensor& weight, const MaybeTensor& running_mean,
                              const MaybeTensor& running_variance, const MaybeTensor& saved_mean,
                              const MaybeTensor& saved_rstd, bool training, double epsilon,
                              const Dims& mask, const MaybeTensor& grad_input,
                              const MaybeTensor& grad_weight, const MaybeTensor& grad_bias) {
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
      const View variance = compute_moments(channels, norm.source).variance;
      norm.rstd = unrounded(plan, norm.rstd, channels.rstd_of(variance, epsilon));
    }
  } else {
    norm.mean = channels.each_needed(running_mean, "runningMeanOptional", training);
    norm.rstd = channels.rstd_of(
        channels.each_needed(running_variance, "runningVarOptional", training), epsilon);
    norm.statistics = Norm::Statistics::kNone;
  }
  const NormGradients out =
      wanted_gradients(mask, {grad_input, grad_weight, grad_bias}, input, {channels.count()});
  if (!out.source) return add_norm_gradients(channels.builder, norm, out);
  channels.write_whole(*out.source, [&](const View& view) {
    add_norm_gradients(channels.builder, norm, {view, out.weight, out.bias});
  });
}

void plan_batch_norm_stats(Plan& plan, const Tensor& input, double epsilon, const Tensor& mean,
                           const Tensor& rstd) {
  Channels channels(plan, input);
  require_epsilon(epsilon, "eps");
  const Moments moments = compute_moments(channels, channels.whole(input));
  channels.builder.store(channels.each(mean), moments.mean);
  channels.builder.store(channels.each(rstd), channels.rstd_of(moments.variance, epsilon));
}

void plan_batch_norm_elemt(Plan& plan, const Tensor& input, const MaybeTensor& weight,
                           const MaybeTensor& bias, const Tensor& mean, const Tensor& rstd,
                           double /*epsilon*/, const Tensor& out) {
  Channels channels(plan, input);
  apply_statistics(channels, input, weight, bias, channels.each(mean), channels.each(rstd), out);
}

void plan_batch_norm_gather_stats_with_counts(Plan& plan, const Tensor& input, const Tensor& means,
                                              const Tensor& rstds, const MaybeTensor& running_mean,
                                              const MaybeTensor& running_variance, double momentum,
                                              double epsilon, const Tensor& counts,
                                              const Tensor& mean_out, const Tensor& rstd_out) {
  Channels channels(plan, input);
  require_epsilon(epsilon, "eps");
  const View sizes = channels.exact_counts(counts);
  require_rank(counts, 1);
  require_floats(means, {counts.count(), channels.count()}, "a row of channels for each count");
  require_floats_like(rstds, means);
  PlanBuilder& builder = channels.wide;
  const auto parts = [](const View& view) { return unsqueezed(transposed(view, 0, 1), 1); };
  const View total = builder.sum(sizes);
  const View shares = builder.map(kDiv, {sizes, total});
  // A device without elements may pass any statistics, even NaN, so those are masked.
  const auto average = [&](const View& terms) {
    return builder.sum(builder.map(kWhere, {sizes, builder.map(kMul, {terms, shares}), sizes}));
  };
  const View mean = average(parts(means));
  const View deviations = builder.map(kReciprocal, {parts(rstds)});
  const View distances = builder.map(kSub, {parts(means), mean});
  const View variances = builder.map(kAffine, {deviations, deviations, builder.constant(-epsilon)});
  const View variance = average(builder.map(kAffine, {distances, distances, variances}));
  const View unbiasing =
      builder.map(kDiv, {total, builder.map(kSub, {total, builder.constant(1)})});
  update_running(channels, running_mean, mean, momentum);
  update_running(channels, running_variance, builder.map(kMul, {variance, unbiasing}), momentum);
  builder.store(channels.each(mean_out), mean);
  builder.store(channels.each(rstd_out), channels.rstd_of(variance, epsilon));
}

void plan_batch_norm_reduce_backward(Plan& plan, const Tensor& gradient, const Tensor& input,
                                     const Tensor& mean, const Tensor& rstd,
                                     const MaybeTensor& weight, bool for_input, bool for_weight,
                                     bool for_bias, const MaybeTensor& sum_out,
                                     const MaybeTensor& centred_sum_out,
                                     const MaybeTensor& grad_weight, const MaybeTensor& grad_bias) {
  Channels channels(plan, input);
  PlanBuilder& builder = channels.builder;
  if (weight) require_floats(*weight, {channels.count()}, kPerChannel);
  const View ones = channels.each({}, 1);
  const View sum = builder.empty(channels.shape_of_each());
  const View centred_sum = builder.empty(channels.shape_of_each());
  add_norm_gradients(builder,
                     {channels.whole(input), channels.whole(gradient), channels.each(mean), ones,
                      ones, Norm::Statistics::kNone},
                     {{}, centred_sum, sum});
  const auto give = [&](bool wanted, const char* flag, const MaybeTensor& out, const View& value) {
    if (!wanted) return;
    if (!out) refuse("{} is true, but an output that it asks for is null; pass one", flag);
    builder.store(channels.each(*out), value);
  };
  const View weight_gradient = builder.map(kMul, {centred_sum, channels.each(rstd)});
  give(for_input, "inputG", sum_out, sum);
  give(for_input, "inputG", centred_sum_out, centred_sum);
  give(for_weight, "weightG", grad_weight, weight_gradient);
  give(for_bias, "biasG", grad_bias, sum);
}

void plan_batch_norm_elemt_backward(Plan& plan, const Tensor& gradient, const Tensor& input,
                                    const Tensor& mean, const Tensor& rstd,
                                    const MaybeTensor& weight, const Tensor& sum,
                                    const Tensor& centred_sum, const Tensor& counts,
                                    const Tensor& out) {
  Channels channels(plan, input);
  const View sizes = channels.exact_counts(counts);
  require_floats_like(out, input);
  PlanBuilder& builder = channels.builder;
  PlanBuilder& wide = channels.wide;
  const Norm norm{channels.whole(input), channels.whole(gradient),
                  builder.cast(channels.each(mean)), builder.cast(channels.each(rstd)),
                  builder.cast(channels.each(weight, 1))};
  const View total = wide.sum(wide.reshape(sizes, {counts.count()}));
  const View share = wide.map(kDiv, {norm.weight, total});
  const View offset = builder.cast(wide.map(kMul, {channels.each(sum), share}));
  const View covariance = wide.map(kMul, {channels.each(centred_sum), share});
  const View slope =
      builder.cast(wide.map(kMul, {wide.map(kMul, {covariance, norm.rstd}), norm.rstd}));
  channels.write_whole(
      out, [&](const View& view) { add_source_gradient(builder, norm, slope, offset, view); });
}

}  // namespace foothill::ops
