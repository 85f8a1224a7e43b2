// RMS norms with quantised results.
#include "ops/normalization/norms.h"

#include <vector>

#include "math/formula_list.h"
#include "ops/quantization/planners.h"
#include "ops/quantization/quantizer.h"

namespace foothill::ops {
namespace {

// The norm of x, or of x + addend, goes to each quantizer. Nothing is rounded to 16 bits on the
// way.
struct QuantizedNorm {
  View x;
  View gamma;
  MaybeView beta;
  double epsilon;
  MaybeView addend = {};
  MaybeView sum_out = {};
  std::vector<Quantizer> quantizers = {};

  void list(RangeOperands& operands) {
    for (Quantizer& quantizer : quantizers) quantizer.list(operands);
    operands.write(sum_out);
    operands.read(x);
    operands.read(addend);
    operands.read(gamma);
    operands.read(beta);
  }

  void add_steps(PlanBuilder builder) const {
    const Dims& shape = x.shape();
    const View rows = builder.empty(shape);
    if (addend) {
      builder.fuse([&](Fusion& fusion) {
        const Fusion::Value sum = fusion.map(Formula::kAdd, {fusion.load(x), fusion.load(*addend)});
        fusion.store(rows, sum);
        fusion.store(*sum_out, sum);
      });
    }
    Step& step = builder.add(Normalize{Normalize::Kind::kRootMeanSquare, gamma.rank(), epsilon},
                             rows, addend ? rows : x, broadcast(gamma, shape));
    if (beta) step.set(Normalize::kBias, broadcast(*beta, shape));
    for (const Quantizer& quantizer : quantizers) quantizer.add_steps(builder, rows);
  }
};

QuantizedNorm norm_of_sum(const AddedNorm& norm) {
  require_like(norm.x2, norm.x1);
  require_like(norm.x_out, norm.x1);
  require_same_dtype(norm.gamma, norm.x1);
  if (norm.beta) require_like(*norm.beta, norm.gamma);
  require_gamma_shape(norm.gamma, norm.x1);
  require_epsilon(norm.epsilon, "epsilon");
  return {norm.x1, norm.gamma, norm.beta, norm.epsilon, norm.x2, norm.x_out};
}

MaybeView like_gamma(const MaybeTensor& parameter, const Tensor& gamma) {
  if (!parameter) return std::nullopt;
  if (parameter->count() == 1) return squeezed(*parameter);
  require_same_shape(*parameter, gamma);
  return *parameter;
}

// RmsNormQuant's gamma and beta may be [1, H].
View as_vector(const Tensor& parameter, const Tensor& x) {
  const int64_t size = x.shape().back();
  if (parameter.shape() == Dims{1, size}) return selected(parameter, 0, 0);
  require_shape(parameter, {size}, "x's last size");
  return parameter;
}

}  // namespace

void plan_rms_norm_quant(PlanBuilder builder, const Tensor& x, const Tensor& gamma,
                         const Tensor& beta, const Tensor& scale, const Tensor& offset,
                         double epsilon, const Tensor& y) {
  require_same_dtype(gamma, x);
  require_same_dtype(beta, x);
  require_epsilon(epsilon, "epsilon");
  require_rank(x, 1, kUsualMaxRank);
  QuantizedNorm work{x, as_vector(gamma, x), as_vector(beta, x), epsilon};
  Quantizer quantizer(Codes::of(y, x.shape()));
  quantizer.scale = along_dim(scale, {}, 0);
  quantizer.offset = along_dim(offset, {}, 0);
  work.quantizers.push_back(quantizer);
  add_in_ranges(builder, 1, std::move(work));
}

void plan_add_rms_norm_quant(PlanBuilder builder, const AddedNorm& norm,
                             const std::array<StaticBranch, 2>& branches, int64_t axis,
                             bool divides) {
  QuantizedNorm work = norm_of_sum(norm);
  if (axis != -1) refuse("axis is {}; it must be -1", axis);
  for (const StaticBranch& branch : branches) {
    Quantizer quantizer(Codes::of(branch.out, norm.x1.shape()));
    if (!branch.scale) {
      if (branch.offset) refuse("{} is given; it needs scales2Optional", branch.offset->name);
      add_zeros(builder, branch.out);
      continue;
    }
    quantizer.scale = like_gamma(branch.scale, norm.gamma);
    quantizer.offset = like_gamma(branch.offset, norm.gamma);
    quantizer.divides = divides;
    work.quantizers.push_back(quantizer);
  }
  add_in_ranges(builder, norm.gamma.rank(), std::move(work));
}

void plan_add_rms_norm_dynamic_quant(PlanBuilder builder, const AddedNorm& norm,
                                     const std::array<DynamicBranch, 2>& branches,
                                     const std::optional<Dims>& output_mask) {
  QuantizedNorm work = norm_of_sum(norm);
  require_rank(norm.x1, 2, kUsualMaxRank);
  require_rank(norm.gamma, 1);
  Dims is_wanted{1, branches[0].smooth_scale && branches[1].smooth_scale ? 1 : 0};
  if (output_mask && !output_mask->empty()) is_wanted = *output_mask;
  if (is_wanted.size() != branches.size() || is_wanted == Dims{0, 0}) {
    refuse("outputMaskOptional is {}; it must have two flags, and at least one of them set",
           to_string(is_wanted));
  }
  for (size_t i = 0; i < branches.size(); ++i) {
    const DynamicBranch& branch = branches[i];
    if (branch.smooth_scale) require_like(*branch.smooth_scale, norm.gamma);
    if (is_wanted[i] == 0) {
      if (branch.smooth_scale) {
        refuse("{} is given; outputMaskOptional must then select {}", branch.smooth_scale->name,
               branch.out.name);
      }
      add_zeros(builder, branch.out);
      add_zeros(builder, branch.scale_out);
      continue;
    }
    Quantizer quantizer(Codes::of(branch.out, norm.x1.shape()));
    quantizer.scale = branch.smooth_scale;
    quantizer.set_row_scales(builder, branch.scale_out);
    work.quantizers.push_back(quantizer);
  }
  add_in_ranges(builder, 1, std::move(work));
}

}  // namespace foothill::ops
