// The gradients of the norms.
#include "ops/common/saved.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {

using enum Formula;

namespace {

// [A, B, G, N, K] to [G, N, K].
View sum_for_each_weight(PlanBuilder& builder, const View& terms) {
  const bool is_single = terms.shape()[0] * terms.shape()[1] == 1;
  View sums = permuted(terms, {2, 3, 4, 0, 1});
  if (!is_single) sums = builder.sum(sums, 2);
  sums.layout = sums.layout.dimensions(0, 3);
  return sums;
}

// The rounding error of the saved mean, in standard deviations. It is 0 if the saved mean is not a
// rounding of the source's.
View mean_residual(PlanBuilder& builder, const Norm& norm) {
  const double error = std::max(saving_error(norm.saved_mean_dtype), saving_error(builder.dtype()));
  const SplitMean own = split_mean(builder, norm.source);
  const View residual = builder.map(kMeanResidual, {own.rounded, own.residual, norm.mean}, {error});
  return builder.map(kMul, {residual, norm.rstd});
}

// Adds to the weight's and the bias's gradients, which are temporaries of the weight's shape.
void add_tile(PlanBuilder& builder, const Norm& norm, const NormGradients& out) {
  const bool centres = norm.statistics == Norm::Statistics::kBoth;
  const View residual = centres ? mean_residual(builder, norm) : builder.constant(0);
  const View sums = sum_for_each_weight(builder, norm.gradient);
  // Of the gradient times the normalised source, which is too large by `residual`.
  const View products = sum_for_each_weight(
      builder, builder.map(kCentredProduct, {norm.source, norm.mean, norm.rstd, norm.gradient}));
  const auto sum_samples = [&](const View& factors, const View& terms) {
    return builder.matmul(matrices_transposed(factors), terms);
  };
  if (out.weight) {
    View more = sum_samples(builder.full(norm.rstd.shape(), 1), products);
    if (centres) more = builder.map(kSub, {more, sum_samples(residual, sums)});
    builder.store(*out.weight, kAdd, {*out.weight, more});
  }
  if (out.bias) {
    const View more = matrices_transposed(builder.sum(matrices_transposed(sums)));
    builder.store(*out.bias, kAdd, {*out.bias, more});
  }
  if (!out.source) return;
  if (norm.statistics == Norm::Statistics::kNone) {
    return builder.store(*out.source, kMul,
                         {norm.gradient, builder.map(kMul, {norm.rstd, norm.weight})});
  }
  const int64_t sample_size = norm.source.count() / norm.rstd.count();
  const auto average = [&](const View& terms) {
    return builder.map(kDiv, {builder.matmul(terms, matrices_transposed(norm.weight)),
                              builder.constant(static_cast<double>(sample_size))});
  };
  View projection = average(products);
  View offset = builder.constant(0);
  if (centres) {
    const View mean_gradient = average(sums);
    const View excess = builder.map(kNeg, {residual});
    projection = builder.map(kAffine, {mean_gradient, excess, projection});
    offset = builder.map(kAffine, {projection, excess, mean_gradient});
  }
  add_source_gradient(builder, norm, builder.map(kMul, {projection, norm.rstd}), offset,
                      *out.source);
}

// For norms whose samples follow each other: the source is [samples, groups, weights, area].
struct NormShape {
  int64_t samples, groups, weights, area;

  View statistic(PlanBuilder& builder, const Tensor& tensor) const {
    require_dtype(tensor, kFloats);
    if (tensor.count() != samples * groups) {
      refuse("{} has shape {}; it must have one element for each of the {} rows", tensor.name,
             to_string(tensor.shape()), samples * groups);
    }
    return transposed(builder.reshape(tensor, {samples, groups, 1}), 0, 1);
  }

  void add_gradients(Plan& plan, const Tensor& gradient, const Tensor& source,
                     const MaybeTensor& mean, const Tensor& rstd, const MaybeTensor& weight,
                     NormGradients out) const {
    require_floats_like(gradient, source);
    PlanBuilder builder(plan, computed(source.dtype));
    const Dims shape{samples, groups, weights, 1, area};
    const auto arranged = [](const View& view) { return permuted(view, {3, 4, 1, 0, 2}); };
    const Dims weight_shape{groups, 1, weights};
    const Norm norm{arranged(builder.reshape(source, shape)),
                    arranged(builder.reshape(gradient, shape)),
                    mean ? statistic(builder, *mean) : builder.full({groups, samples, 1}, 0),
                    statistic(builder, rstd),
                    weight ? builder.reshape(*weight, weight_shape) : builder.full(weight_shape, 1),
                    mean ? Norm::Statistics::kBoth : Norm::Statistics::kRstd,
                    mean ? mean->dtype : builder.dtype()};
    if (!out.source) return add_norm_gradients(builder, norm, out);
    builder.write_reshaped(*out.source, shape, [&](const View& view) {
      add_norm_gradients(builder, norm, {arranged(view), out.weight, out.bias});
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

void add_source_gradient(PlanBuilder& builder, const Norm& norm, const View& slope,
                         const View& offset, const View& out) {
  const View through_statistics =
      builder.map(kCentredAffine, {norm.source, norm.mean, slope, offset});
  builder.store(out, kNormGradient, {norm.gradient, norm.weight, through_statistics, norm.rstd});
}

void add_norm_gradients(PlanBuilder& builder, const Norm& norm, const NormGradients& out) {
  NormGradients totals{out.source, {}, {}};
  if (out.weight) totals.weight = builder.full(norm.weight.shape(), 0);
  if (out.bias) totals.bias = builder.full(norm.weight.shape(), 0);

  const View mean = builder.cast(norm.mean);
  const View rstd = builder.cast(norm.rstd);
  const View weight = builder.cast(norm.weight);

  // A tile has some of the samples or, if there is one, some of the groups.
  const Dims& shape = norm.source.shape();
  const size_t dim = shape[3] > 1 ? 3 : 2;
  const bool interleaves = norm.source.layout.strides[dim] == 1;
  const int64_t length = interleaves ? shape[dim] : tile_length(shape, dim);
  builder.for_each_tile(norm.source.count() > 0 ? shape[dim] : 0, length, [&](Range range) {
    const auto part = [&](const View& view) {
      const size_t own = view.rank() + dim - shape.size();
      return view.shape()[own] == 1 ? view : part_of(view, own, range);
    };
    const auto part_if = [&](const std::optional<View>& view) {
      return view ? std::optional(part(*view)) : std::nullopt;
    };
    add_tile(builder,
             {part(norm.source), part(norm.gradient), part(mean), part(rstd), part(weight),
              norm.statistics, norm.saved_mean_dtype},
             {part_if(totals.source), part_if(totals.weight), part_if(totals.bias)});
  });
  for (const auto member : {&NormGradients::weight, &NormGradients::bias}) {
    const std::optional<View>& target = out.*member;
    const std::optional<View>& total = totals.*member;
    if (target && total) builder.store(*target, builder.reshape(*total, target->shape()));
  }
}

void plan_layer_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& input,
                              const Dims& row, const Tensor& mean, const Tensor& rstd,
                              const MaybeTensor& weight, const MaybeTensor& bias, const Dims& mask,
                              const MaybeTensor& grad_input, const MaybeTensor& grad_weight,
                              const MaybeTensor& grad_bias) {
  require_row_shape(row, input);
  if (weight) require_floats(*weight, row, "normalizedShape");
  if (bias) require_floats(*bias, row, "normalizedShape");
  rows_of(input, row.size())
      .add_gradients(plan, gradient, input, mean, rstd, weight,
                     wanted_gradients(mask, {grad_input, grad_weight, grad_bias}, input, row));
}

void plan_rms_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& x, const Tensor& rstd,
                            const Tensor& gamma, const Tensor& grad_x, const Tensor& grad_gamma) {
  require_gamma_shape(gamma, x);
  require_floats_like(grad_x, x);
  require_floats_like(grad_gamma, gamma);
  rows_of(x, gamma.rank())
      .add_gradients(plan, gradient, x, {}, rstd, gamma, {grad_x, grad_gamma, {}});
}

void plan_group_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& input,
                              const Tensor& mean, const Tensor& rstd, const MaybeTensor& gamma,
                              int64_t batch, int64_t channels, int64_t area, int64_t groups,
                              const Dims& mask, const MaybeTensor& grad_input,
                              const MaybeTensor& grad_gamma, const MaybeTensor& grad_beta) {
  require_groups(input, batch, channels, area, groups);
  if (gamma) require_floats(*gamma, {channels}, "one element for each channel");
  NormShape{batch, groups, channels / groups, area}.add_gradients(
      plan, gradient, input, mean, rstd, gamma,
      wanted_gradients(mask, {grad_input, grad_gamma, grad_beta}, input, {channels}));
}

}  // namespace foothill::ops
