// The products that build on another operator's.
#include "math/formula_list.h"
#include "ops/matmul/planners.h"
#include "ops/quantization/dequantizer.h"
#include "ops/quantization/planners.h"
#include "ops/quantization/quantizer.h"
#include "ops/windows/planners.h"

namespace foothill::ops {

void plan_fused_quant_matmul(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                             const Tensor& x1_scale, const Tensor& x2_scale,
                             const MaybeTensor& bias, std::string_view fused_op,
                             const Tensor& out) {
  require_same_dtype(x2, x1);
  require_choice("fusedOpType", fused_op, {"gelu_erf", "gelu_tanh"});
  const Formula gelu = fused_op == "gelu_erf" ? Formula::kGelu : Formula::kTanhGelu;
  plan_quant_matmul(builder, {x1, x2, x1_scale, x2_scale, {}, {}, bias, out, gelu}, false, false,
                    0);
}

void plan_quant_matmul_dequant(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                               const Tensor& weight_scale, const MaybeTensor& x_scale,
                               const MaybeTensor& smooth_scale,
                               std::optional<std::string_view> x_mode, bool transposes_weight,
                               const Tensor& out) {
  const std::string_view mode = x_mode.value_or("pertoken");
  require_choice("xQuantModeOptional", mode, {"pertoken", "pertensor"});
  require_rank(x, 2);
  require_rank(weight, 2);
  const bool is_per_token = mode == "pertoken";
  if (!x_scale && !is_per_token) {
    refuse_mode("xQuantModeOptional", "\"pertensor\" without an xScaleOptional", "\"pertoken\"");
  }
  const Dims scale_shape{is_per_token ? x.shape()[0] : 1};
  const Tensor scale = x_scale ? *x_scale : with_view(x, builder.empty(scale_shape));
  require_shape(scale, scale_shape, "the shape for its mode");

  Quantizer quantizer(Codes{builder.empty(DType::kI8, x.shape())});
  quantizer.scale = along_last_dim(smooth_scale, x.shape());
  if (x_scale) {
    const StaticQuant quantize{unsqueezed(scale, 1), std::nullopt, true};
    quantizer.out.store(builder, [&](Fusion& fusion) {
      Fusion::Value value = fusion.load(x);
      if (quantizer.scale)
        value = fusion.map(Formula::kMul, {value, fusion.load(*quantizer.scale)});
      return quantize(fusion, value);
    });
  } else {
    quantizer.set_row_scales(builder, scale);
    add_quantization(builder, quantizer, x);
  }
  plan_quant_matmul(
      builder, {with_view(x, quantizer.out.view), weight, scale, weight_scale, {}, {}, {}, out},
      false, transposes_weight, 0);
}

void plan_weight_quant_matmul_v3(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                                 const Tensor& scale, const MaybeTensor& offset,
                                 const MaybeTensor& bias, int group_size, int inner_precise,
                                 const Tensor& out) {
  require_between("innerPrecise", inner_precise, 0, 1);
  plan_weight_quant_matmul(builder, x, weight, scale, offset, bias, group_size, out);
}

// f64 holds the sums exactly. Padding with `padding_value` is padding x - padding_value with zeros,
// and adding what that takes from each sum to the bias.
void plan_quant_convolution(PlanBuilder builder, const Tensor& input, const Tensor& weight,
                            const MaybeTensor& bias, const Tensor& scale, const Dims& stride,
                            const Dims& padding, const Dims& dilation, int64_t groups,
                            int32_t padding_value, const Tensor& out) {
  require_between("offsetx", padding_value, INT8_MIN, INT8_MAX);
  require_rank(input, 4);
  require_rank(weight, 4);
  require_rank(out, 4);
  const Dims channels{weight.shape()[0]};
  require_shape(scale, channels, "one element for each channel of out");
  if (bias) require_shape(*bias, channels, "one element for each channel of out");

  const PlanBuilder exact = builder.in(DType::kF64);
  const View weights = exact.cast(weight);
  const View totals = exact.add_temporary(Reduce{Reduce::Kind::kSum, DType::kF64, 3}, DType::kF64,
                                          channels, weights);
  const View biases =
      exact.map(Formula::kAddScaled, {bias ? View(*bias) : filled(0, channels), totals},
                {static_cast<double>(padding_value)});
  const View shifted = builder.map(Formula::kSub, {input, builder.constant(padding_value)});
  const View sums = builder.empty(out.shape());
  plan_convolution(builder, with_view(input, shifted), with_view(weight, weights),
                   with_view(scale, biases), stride, padding, dilation, false, {}, groups,
                   with_view(out, sums));
  const View factors = along_dim(with_view(scale, float_scale(builder, scale)), out.shape(), 1);
  builder.store(out, Formula::kMul, {sums, factors});
}

}  // namespace foothill::ops
