// The gradients of the norms.
#include "ops/common/saved.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {

namespace {

// For norms whose samples follow each other: the source is [samples, groups, weights, area].
struct NormShape {
  int64_t samples, groups, weights, area;

  View statistic(PlanBuilder builder, const Tensor& tensor) const {
    require_dtype(tensor, kFloats);
    if (tensor.count() != samples * groups) {
      refuse("{} has shape {}; it must have one element for each of the {} rows", tensor.name,
             to_string(tensor.shape()), samples * groups);
    }
    return builder.reshape(tensor, {samples, groups});
  }

  void add_gradients(PlanBuilder builder, const Tensor& gradient, const Tensor& source,
                     const MaybeTensor& mean, const Tensor& rstd, const MaybeTensor& weight,
                     NormGradients out) const {
    require_floats_like(gradient, source);
    const Dims shape{samples, groups * weights, 1, area};
    const Dims channels{groups * weights};
    const Norm norm{builder.reshape(source, shape),
                    builder.reshape(gradient, shape),
                    mean ? statistic(builder, *mean) : constant(0.0, {samples, groups}),
                    statistic(builder, rstd),
                    weight ? builder.reshape(*weight, channels) : constant(1.0, channels),
                    mean ? NormGradient::Statistics::kBoth : NormGradient::Statistics::kRstd};
    if (!out.source) return add_norm_gradients(builder, norm, out);
    builder.write_reshaped(*out.source, shape, [&](const View& view) {
      add_norm_gradients(builder, norm, {view, out.weight, out.bias});
    });
  }
};

NormShape rows_of(const Tensor& source, size_t row_rank) {
  const size_t first = source.rank() - row_rank;
  return {source.layout.dimensions(0, first).count(), 1,
          source.layout.dimensions(first, source.rank()).count(), 1};
}

}  // namespace

NormGradients wanted_gradients(const Dims& mask, const std::array<MaybeTensor, 3>& outputs,
                               const Tensor& source, const Dims& weight_shape) {
  require_flags(mask, outputs.size());
  std::array<std::optional<View>, 3> wanted;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (mask[i] == 0) continue;
    const MaybeTensor& output = outputs[i];
    if (!output) {
      refuse("outputMask asks for {}, which is null; pass a tensor",
             std::array{"gradInputOutOptional", "gradWeightOutOptional", "gradBiasOutOptional"}[i]);
    }
    require_floats(*output, i == 0 ? source.shape() : weight_shape,
                   i == 0 ? "the source's" : "the weight's");
    wanted[i] = *output;
  }
  return {wanted[0], wanted[1], wanted[2]};
}

void add_norm_gradients(PlanBuilder builder, const Norm& norm, const NormGradients& out) {
  builder = builder.in(computed(norm.source.dtype));
  const double roundoff = std::max(saving_error(norm.mean.dtype), saving_error(builder.dtype()));
  const View mean = builder.cast(norm.mean);
  const View rstd = builder.cast(norm.rstd);
  const View weight = builder.cast(norm.weight);
  const View sums = builder.empty(DType::kF64, {2, norm.weight.count()});
  builder
      .add(NormGradient{norm.statistics, roundoff}, sums, norm.source, norm.gradient, mean, rstd,
           weight)
      .set(NormGradient::kGradSource, out.source);
  const auto store = [&](const std::optional<View>& target, int64_t row) {
    if (target) builder.store(*target, builder.reshape(selected(sums, 0, row), target->shape()));
  };
  store(out.weight, 0);
  store(out.bias, 1);
}

void plan_layer_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                              const Dims& row, const Tensor& mean, const Tensor& rstd,
                              const MaybeTensor& weight, const MaybeTensor& bias, const Dims& mask,
                              const MaybeTensor& grad_input, const MaybeTensor& grad_weight,
                              const MaybeTensor& grad_bias) {
  require_row_shape(row, input);
  if (weight) require_floats(*weight, row, "normalizedShape");
  if (bias) require_floats(*bias, row, "normalizedShape");
  rows_of(input, row.size())
      .add_gradients(builder, gradient, input, mean, rstd, weight,
                     wanted_gradients(mask, {grad_input, grad_weight, grad_bias}, input, row));
}

void plan_rms_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& x,
                            const Tensor& rstd, const Tensor& gamma, const Tensor& grad_x,
                            const Tensor& grad_gamma) {
  require_gamma_shape(gamma, x);
  require_floats_like(grad_x, x);
  require_floats_like(grad_gamma, gamma);
  rows_of(x, gamma.rank())
      .add_gradients(builder, gradient, x, {}, rstd, gamma, {grad_x, grad_gamma, {}});
}

void plan_group_norm_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                              const Tensor& mean, const Tensor& rstd, const MaybeTensor& gamma,
                              int64_t batch, int64_t channels, int64_t area, int64_t groups,
                              const Dims& mask, const MaybeTensor& grad_input,
                              const MaybeTensor& grad_gamma, const MaybeTensor& grad_beta) {
  require_groups(input, batch, channels, area, groups);
  if (gamma) require_floats(*gamma, {channels}, "one element for each channel");
  NormShape{batch, groups, channels / groups, area}.add_gradients(
      builder, gradient, input, mean, rstd, gamma,
      wanted_gradients(mask, {grad_input, grad_gamma, grad_beta}, input, {channels}));
}

}  // namespace foothill::ops
