// Quantisation and its inverse, with scales that the caller gives.
#include <limits>
#include <utility>

#include "math/formula_list.h"
#include "ops/common/int4_words.h"
#include "ops/quantization/dequantizer.h"
#include "ops/quantization/planners.h"
#include "ops/quantization/quantizer.h"

namespace foothill::ops {
namespace {

// `axis` counts only if a parameter has several elements: torch-npu passes 1 for any rank.
View along_axis(const Tensor& parameter, const Tensor& x, int64_t axis) {
  if (parameter.count() == 1 || x.rank() == 0) return along_dim(parameter, x.shape(), 0);
  const auto rank = static_cast<int64_t>(x.rank());
  require_between("axis", axis, -rank, rank - 1);
  return along_dim(parameter, x.shape(), axis < 0 ? axis + rank : axis);
}

template <class Integer>
constexpr QuantRange kRangeOf{std::numeric_limits<Integer>::min(),
                              std::numeric_limits<Integer>::max()};

struct AntiQuantization {
  View out;
  View x;
  View scale;
  MaybeView offset;

  void list(RangeOperands& operands) {
    operands.write(out);
    operands.read(x);
    operands.read(scale);
    operands.read(offset);
  }

  void add_steps(PlanBuilder builder) const {
    const View numbers = x.dtype == DType::kI32 ? unpacked_int4(builder, x, x.rank() - 1) : x;
    builder.fuse([&](Fusion& fusion) {
      Fusion::Value value = fusion.load(numbers);
      if (offset) value = fusion.map(Formula::kAdd, {value, fusion.load(*offset)});
      fusion.store(out, fusion.map(Formula::kMul, {value, fusion.load(scale)}));
    });
  }
};

struct Dequantization {
  View out;
  View sums;
  Dequantizer dequantizer;

  void list(RangeOperands& operands) {
    operands.write(out);
    operands.read(sums);
    dequantizer.list(operands);
  }
  void add_steps(PlanBuilder builder) const { dequantizer.add_steps(builder, out, sums); }
};

}  // namespace

void plan_ascend_quant(PlanBuilder builder, int64_t axis, const Tensor& x, const Tensor& scale,
                       const MaybeTensor& offset, std::string_view round_mode, DType dst_type,
                       const Tensor& y) {
  require_mode("roundMode", round_mode, "round");
  require_named_dtype("dstType", dst_type, y);
  Quantizer quantizer(Codes::of(y, x.shape()));
  quantizer.scale = along_axis(scale, x, axis);
  if (offset) {
    require_like(*offset, scale);
    quantizer.offset = along_axis(*offset, x, axis);
  }
  // Only packing needs a temporary, and so a loop.
  add_quantization(builder, quantizer, x, quantizer.out.per_element > 1 ? 1 : x.rank());
}

void plan_quantize(PlanBuilder builder, const Tensor& x, const Tensor& scales,
                   const MaybeTensor& zero_points, DType dtype, int64_t axis, const Tensor& out) {
  require_named_dtype("dtype", dtype, out);
  require_same_shape(out, x);
  StaticQuant quantize{along_axis(scales, x, axis), std::nullopt, true};
  if (zero_points) quantize.offset = along_axis(*zero_points, x, axis);
  if (dtype == DType::kU8) quantize.range = kRangeOf<uint8_t>;
  if (dtype == DType::kI32) quantize.range = kRangeOf<int32_t>;
  quantize(builder, out, x);
}

void plan_group_quant(PlanBuilder builder, const Tensor& x, const Tensor& scale,
                      const Tensor& group_index, const MaybeTensor& offset, DType dst_type,
                      const Tensor& y) {
  require_named_dtype("dstType", dst_type, y);
  if (offset) require_same_dtype(*offset, scale);
  require_rank(x, 2);
  Quantizer quantizer(Codes::of(y, x.shape()));
  quantizer.groups =
      RowGroups(builder, group_index, x.shape(), RowGroups::Index::kEnds, RowGroups::Rest::kFault);
  const Dims shape{group_index.count(), x.shape()[1]};
  require_shape(scale, shape, "a row like x's for each group");
  quantizer.scale = quantizer.groups.table(scale, shape[1]);
  if (offset) {
    const View for_each_group = broadcast(along_dim(*offset, {}, 0), {shape[0], 1});
    quantizer.offset = quantizer.groups.table(with_view(*offset, for_each_group), 1);
  }
  add_quantization(builder, quantizer, x);
}

void plan_ascend_anti_quant(PlanBuilder builder, const Tensor& x, const Tensor& scale,
                            const MaybeTensor& offset, DType dst_type, const Tensor& y) {
  require_named_dtype("dstType", dst_type, y);
  if (offset) require_like(*offset, scale);
  Dims shape = x.shape();
  if (x.dtype == DType::kI32) {
    require_rank(x, 1, kUsualMaxRank);
    shape.back() = size_product(shape.back(), kInt4PerWord, x.name);
  }
  require_shape(y, shape, "one element for each number of x");
  add_in_ranges(builder, 1,
                AntiQuantization{y, x, along_dim(scale, shape, shape.size() - 1),
                                 along_last_dim(offset, shape)});
}

void plan_dequant_bias(PlanBuilder builder, const Tensor& x, const Tensor& weight_scale,
                       const MaybeTensor& activation_scale, const MaybeTensor& bias,
                       int64_t output_dtype, const Tensor& out) {
  if (!std::in_range<int>(output_dtype) || from_acl(static_cast<int>(output_dtype)) != out.dtype) {
    refuse("outputDtype is {}; it must be the aclDataType of out, which is {}", output_dtype,
           name(out.dtype));
  }
  require_rank(x, 2);
  require_same_shape(out, x);
  Dequantizer dequantizer{.scale = along_dim(weight_scale, x.shape(), 1),
                          .bias = along_last_dim(bias, x.shape())};
  if (activation_scale) dequantizer.row_scale = along_dim(*activation_scale, x.shape(), 0);
  add_in_ranges(builder, 1, Dequantization{out, x, dequantizer});
}

}  // namespace foothill::ops
