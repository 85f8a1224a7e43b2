#include "aclnnop/aclnn_group_norm_backward.h"
#include "aclnnop/aclnn_layer_norm_backward.h"
#include "aclnnop/aclnn_logsoftmax_backward.h"
#include "aclnnop/aclnn_rms_norm_grad.h"
#include "aclnnop/aclnn_softmax_backward.h"
#include "ops/common/along.h"
#include "ops/common/operator.h"
#include "ops/common/saved.h"
#include "ops/normalization/norms.h"

using namespace foothill;
using namespace foothill::ops;
using enum Formula;

namespace {

// [A, B, G, N, K] to [G, N, K].
View sum_for_each_weight(Workbench& bench, const View& terms) {
  const bool is_single = terms.shape()[0] * terms.shape()[1] == 1;
  View sums = permuted(terms, {2, 3, 4, 0, 1});
  if (!is_single) sums = bench.sum(sums, 2);
  sums.layout = sums.layout.dimensions(0, 3);
  return sums;
}

// What rounding took from the saved mean, in deviations. Another mean than the source's own is used
// as it is given.
View mean_residual(Workbench& bench, const Norm& norm) {
  const double error = std::max(saving_error(norm.saved_mean_dtype), saving_error(bench.dtype()));
  const SplitMean own = split_mean(bench, norm.source);
  const View residual = bench.map(kMeanResidual, {own.rounded, own.residual, norm.mean}, {error});
  return bench.map(kMul, {residual, norm.rstd});
}

// Adds to the weight's and the bias's gradients, which are temporaries of the weight's shape.
void add_piece(Workbench& bench, const Norm& norm, const NormGradients& out) {
  const bool centres = norm.measures == Norm::Measures::kBoth;
  const View residual = centres ? mean_residual(bench, norm) : bench.constant(0);
  const View sums = sum_for_each_weight(bench, norm.gradient);
  // Of the gradient times the normalised source, which is too large by `residual`.
  const View products = sum_for_each_weight(
      bench, bench.map(kCentredProduct, {norm.source, norm.mean, norm.rstd, norm.gradient}));
  const auto sum_samples = [&](const View& factors, const View& terms) {
    return bench.product(matrices_transposed(factors), terms);
  };
  if (out.weight) {
    View more = sum_samples(bench.fresh_of(norm.rstd.shape(), 1), products);
    if (centres) more = bench.map(kSub, {more, sum_samples(residual, sums)});
    bench.put(*out.weight, kAdd, {*out.weight, more});
  }
  if (out.bias) {
    const View more = matrices_transposed(bench.sum(matrices_transposed(sums)));
    bench.put(*out.bias, kAdd, {*out.bias, more});
  }
  if (!out.source) return;
  if (norm.measures == Norm::Measures::kNone) {
    return bench.put(*out.source, kMul, {norm.gradient, bench.map(kMul, {norm.rstd, norm.weight})});
  }
  const int64_t sample_size = norm.source.count() / norm.rstd.count();
  const auto average = [&](const View& terms) {
    return bench.map(kDiv, {bench.product(terms, matrices_transposed(norm.weight)),
                            bench.constant(static_cast<double>(sample_size))});
  };
  View projection = average(products);
  View offset = bench.constant(0);
  if (centres) {
    const View mean_gradient = average(sums);
    const View excess = bench.map(kNeg, {residual});
    projection = bench.map(kAffine, {mean_gradient, excess, projection});
    offset = bench.map(kAffine, {projection, excess, mean_gradient});
  }
  add_source_gradient(bench, norm, bench.map(kMul, {projection, norm.rstd}), offset, *out.source);
}

}  // namespace

namespace foothill::ops {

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

void add_source_gradient(Workbench& bench, const Norm& norm, const View& slope, const View& offset,
                         const View& out) {
  const View through_statistics =
      bench.map(kCentredAffine, {norm.source, norm.mean, slope, offset});
  bench.put(out, kNormGradient, {norm.gradient, norm.weight, through_statistics, norm.rstd});
}

void add_norm_gradients(Workbench& bench, const Norm& norm, const NormGradients& out) {
  NormGradients totals{out.source, {}, {}};
  if (out.weight) totals.weight = bench.fresh_of(norm.weight.shape(), 0);
  if (out.bias) totals.bias = bench.fresh_of(norm.weight.shape(), 0);

  const View mean = bench.converted(norm.mean);
  const View rstd = bench.converted(norm.rstd);
  const View weight = bench.converted(norm.weight);

  // A piece has some of the samples or, if there is one, some of the groups.
  const Dims& shape = norm.source.shape();
  const size_t dim = shape[3] > 1 ? 3 : 2;
  const bool interleaves = norm.source.layout.strides[dim] == 1;
  const int64_t length = interleaves ? shape[dim] : piece_length(shape, dim);
  bench.for_each_piece(norm.source.count() > 0 ? shape[dim] : 0, length, [&](Range range) {
    const auto part = [&](const View& view) {
      const size_t own = view.rank() + dim - shape.size();
      return view.shape()[own] == 1 ? view : part_of(view, own, range);
    };
    const auto part_if = [&](const std::optional<View>& view) {
      return view ? std::optional(part(*view)) : std::nullopt;
    };
    add_piece(bench,
              {part(norm.source), part(norm.gradient), part(mean), part(rstd), part(weight),
               norm.measures, norm.saved_mean_dtype},
              {part_if(totals.source), part_if(totals.weight), part_if(totals.bias)});
  });
  for (const auto member : {&NormGradients::weight, &NormGradients::bias}) {
    const std::optional<View>& target = out.*member;
    const std::optional<View>& total = totals.*member;
    if (target && total) bench.put(*target, bench.read_as(*total, target->shape()));
  }
}

}  // namespace foothill::ops

namespace {

template <bool OfLogarithm>
void softmax_backward(Plan& plan, const Tensor& gradient, const Tensor& output, int64_t dim,
                      const Tensor& out) {
  require_dtype(gradient, kFloats);
  require_floats_like(output, gradient);
  require_floats_like(out, gradient);
  const size_t along = wrap_dim_of_any_rank(dim, gradient);
  if (out.count() == 0) return;
  // With a first dimension, so that there is always one to cut.
  const auto rows = [&](const View& view) {
    return unsqueezed(
        view.rank() == 0 ? unsqueezed(view, 0) : with_dim_moved(view, along, view.rank() - 1), 0);
  };
  const Dims shape = rows(out).shape();
  const size_t cut = longest_dim(shape, shape.size() - 1);
  Workbench bench(plan, computed(gradient.dtype));
  bench.for_each_piece(shape[cut], piece_length(shape, cut), [&](Range range) {
    const View dy = part_of(rows(gradient), cut, range);
    const View y = part_of(rows(output), cut, range);
    const View dx = part_of(rows(out), cut, range);
    if constexpr (OfLogarithm) {
      bench.put(dx, kLogSoftmaxGradient, {dy, y, bench.sum(dy)});
    } else {
      bench.put(dx, kScaledDeviation, {dy, bench.sum(bench.map(kMul, {dy, y})), y}, {1});
    }
  });
}

// For norms whose samples follow each other: the source is [samples, groups, weights, area].
struct Samples {
  int64_t samples, groups, weights, area;

  View statistic(Workbench& bench, const Tensor& tensor) const {
    require_dtype(tensor, kFloats);
    if (tensor.count() != samples * groups) {
      refuse("{} has shape {}; it must have one element for each of the {} rows", tensor.name,
             to_string(tensor.shape()), samples * groups);
    }
    return transposed(bench.read_as(tensor, {samples, groups, 1}), 0, 1);
  }

  void add_gradients(Plan& plan, const Tensor& gradient, const Tensor& source,
                     const MaybeTensor& mean, const Tensor& rstd, const MaybeTensor& weight,
                     NormGradients out) const {
    require_floats_like(gradient, source);
    Workbench bench(plan, computed(source.dtype));
    const Dims shape{samples, groups, weights, 1, area};
    const auto arranged = [](const View& view) { return permuted(view, {3, 4, 1, 0, 2}); };
    const Dims weight_shape{groups, 1, weights};
    const Norm norm{arranged(bench.read_as(source, shape)),
                    arranged(bench.read_as(gradient, shape)),
                    mean ? statistic(bench, *mean) : bench.fresh_of({groups, samples, 1}, 0),
                    statistic(bench, rstd),
                    weight ? bench.read_as(*weight, weight_shape) : bench.fresh_of(weight_shape, 1),
                    mean ? Norm::Measures::kBoth : Norm::Measures::kRstd,
                    mean ? mean->dtype : bench.dtype()};
    if (!out.source) return add_norm_gradients(bench, norm, out);
    bench.write_as(*out.source, shape, [&](const View& view) {
      add_norm_gradients(bench, norm, {arranged(view), out.weight, out.bias});
    });
  }
};

Samples rows_of(const Tensor& source, size_t row_rank) {
  const size_t first = source.rank() - row_rank;
  return {source.layout.dimensions(0, first).count(), 1,
          source.layout.dimensions(first, source.rank()).count(), 1};
}

void layer_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& input, const Dims& row,
                         const Tensor& mean, const Tensor& rstd, const MaybeTensor& weight,
                         const MaybeTensor& bias, const Dims& mask, const MaybeTensor& of_input,
                         const MaybeTensor& of_weight, const MaybeTensor& of_bias) {
  require_dtype(input, kFloats);
  require_row_shape(row, input);
  if (weight) require_floats(*weight, row, "normalizedShape");
  if (bias) require_floats(*bias, row, "normalizedShape");
  rows_of(input, row.size())
      .add_gradients(plan, gradient, input, mean, rstd, weight,
                     wanted_gradients(mask, {of_input, of_weight, of_bias}, input, row));
}

void rms_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& x, const Tensor& rstd,
                       const Tensor& gamma, const Tensor& of_x, const Tensor& of_gamma) {
  require_dtype(x, kFloats);
  require_dtype(gamma, kFloats);
  require_gamma_shape(gamma, x);
  require_floats_like(of_x, x);
  require_floats_like(of_gamma, gamma);
  rows_of(x, gamma.rank()).add_gradients(plan, gradient, x, {}, rstd, gamma, {of_x, of_gamma, {}});
}

void group_norm_backward(Plan& plan, const Tensor& gradient, const Tensor& input,
                         const Tensor& mean, const Tensor& rstd, const MaybeTensor& gamma,
                         int64_t batch, int64_t channels, int64_t area, int64_t groups,
                         const Dims& mask, const MaybeTensor& of_input, const MaybeTensor& of_gamma,
                         const MaybeTensor& of_beta) {
  require_dtype(input, kFloats);
  require_groups(input, batch, channels, area, groups);
  if (gamma) require_floats(*gamma, {channels}, "one element for each channel");
  Samples{batch, groups, channels / groups, area}.add_gradients(
      plan, gradient, input, mean, rstd, gamma,
      wanted_gradients(mask, {of_input, of_gamma, of_beta}, input, {channels}));
}

}  // namespace

aclnnStatus aclnnSoftmaxBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                 const aclTensor* output, int64_t dim,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnSoftmaxBackward", softmax_backward<false>, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"output", output}, dim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSoftmaxBackward)

aclnnStatus aclnnLogSoftmaxBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                    const aclTensor* output, int64_t dim,
                                                    aclTensor* out, uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnLogSoftmaxBackward", softmax_backward<true>, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"output", output}, dim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLogSoftmaxBackward)

aclnnStatus aclnnLayerNormBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclIntArray* normalizedShape,
    const aclTensor* mean, const aclTensor* rstd, const aclTensor* weightOptional,
    const aclTensor* biasOptional, const aclBoolArray* outputMask, aclTensor* gradInputOutOptional,
    aclTensor* gradWeightOutOptional, aclTensor* gradBiasOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnLayerNormBackward", layer_norm_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"input", input},
                 IntsIn{"normalizedShape", normalizedShape}, In{"mean", mean}, In{"rstd", rstd},
                 Optional(In{"weightOptional", weightOptional}),
                 Optional(In{"biasOptional", biasOptional}), BoolsIn{"outputMask", outputMask},
                 Optional(Out{"gradInputOutOptional", gradInputOutOptional}),
                 Optional(Out{"gradWeightOutOptional", gradWeightOutOptional}),
                 Optional(Out{"gradBiasOutOptional", gradBiasOutOptional}));
}
FOOTHILL_PHASE_TWO(aclnnLayerNormBackward)

aclnnStatus aclnnGroupNormBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclTensor* input, const aclTensor* mean,
    const aclTensor* rstd, const aclTensor* gammaOptional, int64_t N, int64_t C, int64_t HxW,
    int64_t group, const aclBoolArray* outputMask, aclTensor* gradInputOutOptional,
    aclTensor* gradWeightOutOptional, aclTensor* gradBiasOutOptional, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnGroupNormBackward", group_norm_backward, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, In{"input", input}, In{"mean", mean},
                 In{"rstd", rstd}, Optional(In{"gammaOptional", gammaOptional}), N, C, HxW, group,
                 BoolsIn{"outputMask", outputMask},
                 Optional(Out{"gradInputOutOptional", gradInputOutOptional}),
                 Optional(Out{"gradWeightOutOptional", gradWeightOutOptional}),
                 Optional(Out{"gradBiasOutOptional", gradBiasOutOptional}));
}
FOOTHILL_PHASE_TWO(aclnnGroupNormBackward)

aclnnStatus aclnnRmsNormGradGetWorkspaceSize(const aclTensor* dy, const aclTensor* x,
                                             const aclTensor* rstd, const aclTensor* gamma,
                                             aclTensor* dxOut, aclTensor* dgammaOut,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnRmsNormGrad", rms_norm_backward, {workspaceSize, executor}, In{"dy", dy},
                 In{"x", x}, In{"rstd", rstd}, In{"gamma", gamma}, Out{"dxOut", dxOut},
                 Out{"dgammaOut", dgammaOut});
}
FOOTHILL_PHASE_TWO(aclnnRmsNormGrad)
