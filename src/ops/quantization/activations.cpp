// SwiGLU and GELU with quantised results.
#include "math/formula_list.h"
#include "ops/quantization/dequantizer.h"
#include "ops/quantization/planners.h"
#include "ops/quantization/quantizer.h"

namespace foothill::ops {
namespace {

// The values of swigluMode. The last two clamp both halves.
constexpr int64_t kPlainSwiGlu = 0;
constexpr int64_t kInterleavedSwiGlu = 1;
constexpr int64_t kClampedSwiGlu = 2;

struct QuantizedSwiGlu {
  Quantizer quantizer;
  View x;
  SwiGluMode mode;
  Dequantizer dequantizer = {};  // For an int32 x. Its scale is a table of the quantizer's groups.

  void list(RangeOperands& operands) {
    quantizer.list(operands);
    operands.read(x);
    quantizer.groups.list_table(operands, dequantizer.scale);
    operands.read(dequantizer.row_scale);
    operands.read(dequantizer.bias);
  }

  View floats(PlanBuilder builder) const {
    if (x.dtype != DType::kI32) return x;
    Dequantizer of_rows = dequantizer;
    of_rows.scale = quantizer.groups.look_up(builder, dequantizer.scale);
    View result = builder.empty(x.shape());
    of_rows.add_steps(builder, result, x);
    return result;
  }

  View half(const View& whole, bool is_gate) const {
    const size_t dim = whole.rank() - 1;
    const int64_t size = whole.shape()[dim] / 2;
    if (mode.kind == kInterleavedSwiGlu) return sliced(whole, dim, is_gate ? 0 : 1, size, 2);
    return sliced(whole, dim, is_gate == mode.activates_left ? 0 : size, size);
  }

  void add_steps(PlanBuilder builder) const {
    const View whole = floats(builder);
    quantizer.add_steps(builder, [&](Fusion& fusion) {
      Fusion::Value gate = fusion.load(half(whole, true));
      Fusion::Value linear = fusion.load(half(whole, false));
      if (mode.kind == kPlainSwiGlu) return fusion.map(Formula::kSwiGlu, {gate, linear});
      gate = fusion.map(Formula::kClampMax, {gate}, {mode.limit});
      linear = fusion.map(Formula::kClamp, {linear}, {-mode.limit, mode.limit});
      linear = fusion.map(Formula::kAdd, {linear, fusion.load(builder.constant(mode.bias))});
      const Fusion::Value steep =
          fusion.map(Formula::kMul, {gate, fusion.load(builder.constant(mode.alpha))});
      return fusion.map(Formula::kMul, {fusion.map(Formula::kGlu, {gate, steep}), linear});
    });
  }
};

struct QuantizedGelu {
  Quantizer quantizer;
  View x;
  Formula gelu;

  void list(RangeOperands& operands) {
    quantizer.list(operands);
    operands.read(x);
  }
  void add_steps(PlanBuilder builder) const {
    quantizer.add_steps(builder,
                        [&](Fusion& fusion) { return fusion.map(gelu, {fusion.load(x)}); });
  }
};

Dims halved_shape(const Tensor& x) {
  require_rank(x, 2, kUsualMaxRank);
  Dims shape = x.shape();
  if (shape.back() % 2 != 0) refuse("x has shape {}; its last size must be even", to_string(shape));
  shape.back() /= 2;
  return shape;
}

void check_mode(const SwiGluMode& mode, const Tensor& x) {
  if (mode.dim != -1 && mode.dim != std::ssize(x.shape()) - 1) {
    refuse_mode("activateDim", fmt::format("{}", mode.dim), "x's last dimension");
  }
  require_between("swigluMode", mode.kind, kPlainSwiGlu, kClampedSwiGlu);
  if (mode.kind != kPlainSwiGlu && !(mode.limit > 0)) {
    refuse("clampLimit is {}; it must be above 0", mode.limit);
  }
}

// The parameters of both SwiGLU operators, in either mode.
void set_parameters(PlanBuilder builder, Quantizer& quantizer, const MaybeTensor& scale,
                    const MaybeTensor& offset, bool is_dynamic, const Tensor& scale_out) {
  const Dims shape = quantizer.out.shape();
  quantizer.scale = quantizer.groups.table(scale, shape.back());
  if (is_dynamic) return quantizer.set_row_scales(builder, scale_out);
  quantizer.offset = quantizer.groups.table(offset, shape.back());
  require_shape(scale_out, rows_of(shape), "one element for each row");
  add_zeros(builder, scale_out);
}

View for_each_row(const Tensor& scale, const Dims& shape) {
  Dims aligned = shape;
  aligned.back() = 1;
  if (scale.shape() == aligned) return scale;
  require_shape(scale, rows_of(shape), "one element for each row");
  return unsqueezed(scale, scale.rank());
}

}  // namespace

void plan_dequant_swiglu_quant(PlanBuilder builder, const SwiGluMode& mode, DType dst_type,
                               std::string_view round_mode, const Tensor& x,
                               const MaybeTensor& weight_scale, const MaybeTensor& activation_scale,
                               const MaybeTensor& bias, const MaybeTensor& quant_scale,
                               const MaybeTensor& quant_offset, const MaybeTensor& group_index,
                               std::string_view quant_mode, const Tensor& y, const Tensor& scale) {
  if (x.dtype != DType::kI32 && (activation_scale || bias)) {
    refuse("{} is given and x has dtype {}; it needs an int32 x",
           (bias ? bias : activation_scale)->name, name(x.dtype));
  }
  if (bias && group_index) refuse("biasOptional is given; it must be null with groupIndexOptional");
  require_mode("roundMode", round_mode, "rint");
  require_named_dtype("dstType", dst_type, y);
  QuantizedSwiGlu work{Quantizer(Codes::of(y, halved_shape(x))), x, mode};
  check_mode(mode, x);
  RowGroups& groups = work.quantizer.groups;
  groups = RowGroups(builder, group_index, x.shape(), RowGroups::Index::kCounts,
                     RowGroups::Rest::kInLastGroup);
  if (x.dtype == DType::kI32) {
    work.dequantizer.scale = groups.table(weight_scale, x.shape().back());
    work.dequantizer.bias = groups.table(bias, x.shape().back());
    if (activation_scale) work.dequantizer.row_scale = for_each_row(*activation_scale, x.shape());
  }
  work.quantizer.divides = true;
  set_parameters(builder, work.quantizer, quant_scale, quant_offset, is_dynamic_mode(quant_mode),
                 scale);
  add_in_ranges(builder, 1, std::move(work));
}

void plan_swiglu_quant(PlanBuilder builder, const Tensor& x, const MaybeTensor& smooth_scales,
                       const MaybeTensor& offsets, const MaybeTensor& group_index,
                       bool activates_left, std::string_view quant_mode, int64_t group_list_type,
                       DType dst_type, const Tensor& y, const Tensor& scale) {
  if (dst_type != DType::kI8 && dst_type != DType::kI4) {
    refuse("dstType is {}; it must be int8 or int4", name(dst_type));
  }
  require_between("groupListType", group_list_type, 0, 1);
  const Dims shape = halved_shape(x);
  Quantizer quantizer(dst_type == DType::kI4 ? Codes::of_int4(y, shape) : Codes::of(y, shape));
  quantizer.groups =
      RowGroups(builder, group_index, shape,
                group_list_type == 0 ? RowGroups::Index::kEnds : RowGroups::Index::kCounts,
                RowGroups::Rest::kInLastGroup);
  quantizer.gives_multiplier = true;
  set_parameters(builder, quantizer, smooth_scales, offsets, is_dynamic_mode(quant_mode), scale);
  add_in_ranges(builder, 1, QuantizedSwiGlu{quantizer, x, {activates_left}});
}

void plan_gelu_quant(PlanBuilder builder, const Tensor& self, const MaybeTensor& input_scale,
                     const MaybeTensor& input_offset, std::string_view approximate,
                     std::string_view quant_mode, std::string_view round_mode, DType dst_type,
                     const Tensor& y, const MaybeTensor& scale) {
  require_choice("approximate", approximate, {"none", "tanh"});
  require_mode("roundMode", round_mode, "rint");
  require_named_dtype("dstType", dst_type, y);
  require_rank(self, 1, kUsualMaxRank);
  Quantizer quantizer(Codes::of(y, self.shape()));
  quantizer.scale = along_last_dim(input_scale, self.shape());
  if (is_dynamic_mode(quant_mode)) {
    if (!scale) refuse_null("scaleOutOptional");
    quantizer.set_row_scales(builder, *scale);
  } else {
    if (!input_scale) refuse_null("inputScaleOptional");
    quantizer.offset = along_last_dim(input_offset, self.shape());
    if (scale) add_zeros(builder, *scale);
  }
  const Formula gelu = approximate == "tanh" ? Formula::kTanhGelu : Formula::kGelu;
  add_in_ranges(builder, 1, QuantizedGelu{quantizer, self, gelu});
}

}  // namespace foothill::ops
