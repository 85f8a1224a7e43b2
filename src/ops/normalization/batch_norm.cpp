// Batch norm, its gradient, and the stages of SyncBatchNorm.
#include "ops/common/saved.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {

using enum Formula;

namespace {

constexpr const char* kPerChannel = "one element for each channel";

// From [C, 1, 1].
View as_vector(View each) {
  each.layout = each.layout.dimensions(0, 1);
  return each;
}

// A source [N, C, ...] and what goes with it, arranged as a Norm: [1, C, N, area] and [C, 1, 1].
class Channels {
 public:
  Channels(PlanBuilder any, const Tensor& input)
      : builder(any.in(computed(checked(input).dtype))),
        wide(any.in(DType::kF64)),
        input_(input),
        shape_{1, input.shape()[0], input.shape()[1],
               input.layout.dimensions(2, input.rank()).count()} {}

  int64_t count() const { return shape_[2]; }
  double elements_in_each() const { return static_cast<double>(shape_[1] * shape_[3]); }
  Dims shape_of_each() const { return {count(), 1, 1}; }

  View whole(const Tensor& tensor) const {
    require_floats_like(tensor, input_);
    return transposed(builder.reshape(tensor, shape_), 1, 2);
  }

  void write_whole(const View& out, FunctionRef<void(const View&)> write) const {
    builder.write_reshaped(out, shape_, [&](const View& view) { write(transposed(view, 1, 2)); });
  }

  View each(const Tensor& tensor) const {
    require_floats(tensor, {count()}, kPerChannel);
    return unsqueezed(unsqueezed(tensor, 1), 2);
  }

  View each(const MaybeTensor& tensor, double otherwise) const {
    return tensor ? each(*tensor) : builder.full(shape_of_each(), otherwise);
  }

  View each_needed(const MaybeTensor& tensor, const char* name, bool training) const {
    if (!tensor) refuse("{} is null; it is required when training is {}", name, training);
    return each(*tensor);
  }

  View rstd_of(const View& variance, double epsilon) const {
    return wide.map(kRsqrt, {wide.map(kAdd, {variance, wide.constant(epsilon)})});
  }

  // The devices' counts of elements in a channel. This device's own stands for those that are a
  // 16-bit rounding of it, since devices usually have equal batches.
  View exact_counts(const Tensor& counts) const {
    require_dtype(counts, kFloats | kIndexTypes);
    if (!kFloat16Types.contains(counts.dtype)) return counts;
    return unrounded(wide, counts, wide.constant(elements_in_each()));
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

// Each is f64 [C, 1, 1].
struct Statistics {
  Statistics(const Channels& channels, const View& source)
      : mean(channels.wide.empty(channels.shape_of_each())),
        residual(channels.wide.empty(channels.shape_of_each())),
        variance(channels.wide.empty(channels.shape_of_each())) {
    channels.wide.add(Moments{}, as_vector(mean), source)
        .set(Moments::kResidual, as_vector(residual))
        .set(Moments::kVariance, as_vector(variance));
  }

  View mean;
  View residual;
  View variance;
};

void update_running(const Channels& channels, const MaybeTensor& running, const View& value,
                    double momentum, double factor = 1) {
  if (!running) return;
  const View old = channels.each(*running);
  channels.wide.store(old, kWeightedSum, {old, value}, {1 - momentum, momentum * factor});
}

void apply_statistics(const Channels& channels, const Tensor& input, const MaybeTensor& weight,
                      const MaybeTensor& bias, const View& mean, const View& rstd,
                      const Tensor& out, const std::optional<View>& residual = std::nullopt) {
  require_floats_like(out, input);
  const PlanBuilder builder = channels.builder;
  const View slope = builder.map(kMul, {rstd, channels.each(weight, 1)});
  View offset = channels.each(bias, 0);
  if (residual) {
    offset = channels.wide.map(kAffine, {channels.wide.map(kNeg, {*residual}), slope, offset});
  }
  offset = builder.cast(offset);
  const View centre = builder.cast(mean);
  const View source = channels.whole(input);
  channels.write_whole(out, [&](const View& y) {
    builder.store(y, kCentredAffine, {source, centre, slope, offset});
  });
}

}  // namespace

void plan_batch_norm(PlanBuilder builder, const Tensor& input, const MaybeTensor& weight,
                     const MaybeTensor& bias, const MaybeTensor& running_mean,
                     const MaybeTensor& running_variance, bool training, double momentum,
                     double epsilon, const Tensor& out, const Tensor& saved_mean,
                     const Tensor& saved_rstd) {
  const Channels channels(builder, input);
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
  const Statistics moments(channels, channels.whole(input));
  const View rstd = channels.rstd_of(moments.variance, epsilon);
  apply_statistics(channels, input, weight, bias, moments.mean, rstd, out, moments.residual);
  builder = channels.builder;
  if (const double count = channels.elements_in_each(); count > 0) {
    update_running(channels, running_mean, moments.mean, momentum);
    update_running(channels, running_variance, moments.variance, momentum, count / (count - 1));
  }
  builder.store(channels.each(saved_mean), moments.mean);
  builder.store(channels.each(saved_rstd), rstd);
}

void plan_batch_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                              const MaybeTensor& weight, const MaybeTensor& running_mean,
                              const MaybeTensor& running_variance, const MaybeTensor& saved_mean,
                              const MaybeTensor& saved_rstd, bool training, double epsilon,
                              const Dims& mask, const MaybeTensor& grad_input,
                              const MaybeTensor& grad_weight, const MaybeTensor& grad_bias) {
  const Channels channels(builder, input);
  require_epsilon(epsilon, "eps");
  for (const MaybeTensor* statistic :
       {&running_mean, &running_variance, &saved_mean, &saved_rstd}) {
    if (*statistic) require_dtype(**statistic, kFloats);
  }
  const View source = channels.whole(input);
  const View grad_output = channels.whole(gradient);
  const View weights = channels.each(weight, 1);
  View mean;
  View rstd;
  if (training) {
    mean = channels.each_needed(saved_mean, "saveMeanOptional", training);
    rstd = channels.each_needed(saved_rstd, "saveInvstdOptional", training);
    if (kFloat16Types.contains(rstd.dtype)) {
      const View variance = Statistics(channels, source).variance;
      rstd = unrounded(builder, rstd, channels.rstd_of(variance, epsilon));
    }
  } else {
    mean = channels.each_needed(running_mean, "runningMeanOptional", training);
    rstd = channels.rstd_of(channels.each_needed(running_variance, "runningVarOptional", training),
                            epsilon);
  }
  const Norm norm{source,
                  grad_output,
                  unsqueezed(as_vector(mean), 0),
                  unsqueezed(as_vector(rstd), 0),
                  as_vector(weights),
                  training ? NormGradient::Statistics::kBoth : NormGradient::Statistics::kNone};
  const NormGradients out =
      wanted_gradients(mask, {grad_input, grad_weight, grad_bias}, input, {channels.count()});
  if (!out.source) return add_norm_gradients(channels.builder, norm, out);
  channels.write_whole(*out.source, [&](const View& view) {
    add_norm_gradients(channels.builder, norm, {view, out.weight, out.bias});
  });
}

void plan_batch_norm_stats(PlanBuilder builder, const Tensor& input, double epsilon,
                           const Tensor& mean, const Tensor& rstd) {
  const Channels channels(builder, input);
  require_epsilon(epsilon, "eps");
  const Statistics moments(channels, channels.whole(input));
  channels.builder.store(channels.each(mean), moments.mean);
  channels.builder.store(channels.each(rstd), channels.rstd_of(moments.variance, epsilon));
}

void plan_batch_norm_elemt(PlanBuilder builder, const Tensor& input, const MaybeTensor& weight,
                           const MaybeTensor& bias, const Tensor& mean, const Tensor& rstd,
                           double /*epsilon*/, const Tensor& out) {
  const Channels channels(builder, input);
  apply_statistics(channels, input, weight, bias, channels.each(mean), channels.each(rstd), out);
}

void plan_batch_norm_gather_stats_with_counts(PlanBuilder builder, const Tensor& input,
                                              const Tensor& means, const Tensor& rstds,
                                              const MaybeTensor& running_mean,
                                              const MaybeTensor& running_variance, double momentum,
                                              double epsilon, const Tensor& counts,
                                              const Tensor& mean_out, const Tensor& rstd_out) {
  const Channels channels(builder, input);
  require_epsilon(epsilon, "eps");
  const View sizes = channels.exact_counts(counts);
  require_rank(counts, 1);
  require_floats(means, {counts.count(), channels.count()}, "a row of channels for each count");
  require_floats_like(rstds, means);
  builder = channels.wide;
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

void plan_batch_norm_reduce_backward(PlanBuilder builder, const Tensor& gradient,
                                     const Tensor& input, const Tensor& mean, const Tensor& rstd,
                                     const MaybeTensor& weight, bool for_input, bool for_weight,
                                     bool for_bias, const MaybeTensor& sum_out,
                                     const MaybeTensor& centred_sum_out,
                                     const MaybeTensor& grad_weight, const MaybeTensor& grad_bias) {
  const Channels channels(builder, input);
  builder = channels.builder;
  if (weight) require_floats(*weight, {channels.count()}, kPerChannel);
  const View ones = constant(1.0, {channels.count()});
  const View sum = builder.empty(channels.shape_of_each());
  const View centred_sum = builder.empty(channels.shape_of_each());
  add_norm_gradients(builder,
                     {channels.whole(input), channels.whole(gradient),
                      unsqueezed(as_vector(channels.each(mean)), 0), unsqueezed(ones, 0), ones,
                      NormGradient::Statistics::kNone},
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

void plan_batch_norm_elemt_backward(PlanBuilder builder, const Tensor& gradient,
                                    const Tensor& input, const Tensor& mean, const Tensor& rstd,
                                    const MaybeTensor& weight, const Tensor& sum,
                                    const Tensor& centred_sum, const Tensor& counts,
                                    const Tensor& out) {
  const Channels channels(builder, input);
  const View sizes = channels.exact_counts(counts);
  require_floats_like(out, input);
  builder = channels.builder;
  const PlanBuilder wide = channels.wide;
  const View source = channels.whole(input);
  const View grad_output = channels.whole(gradient);
  const View centre = builder.cast(channels.each(mean));
  const View scale = builder.cast(channels.each(rstd));
  const View weights = builder.cast(channels.each(weight, 1));
  const View total = wide.sum(wide.reshape(sizes, {counts.count()}));
  const View share = wide.map(kDiv, {weights, total});
  const View offset = builder.cast(wide.map(kMul, {channels.each(sum), share}));
  const View covariance = wide.map(kMul, {channels.each(centred_sum), share});
  const View slope = builder.cast(wide.map(kMul, {wide.map(kMul, {covariance, scale}), scale}));
  channels.write_whole(out, [&](const View& view) {
    builder.fuse([&](Fusion& fusion) {
      const auto through_statistics = fusion.map(
          kCentredAffine,
          {fusion.load(source), fusion.load(centre), fusion.load(slope), fusion.load(offset)});
      fusion.store(view, fusion.map(kNormGradient, {fusion.load(grad_output), fusion.load(weights),
                                                    through_statistics, fusion.load(scale)}));
    });
  });
}

}  // namespace foothill::ops
