#include "ops/quantization/dequantizer.h"

#include "math/formula_list.h"

namespace foothill::ops {

void Dequantizer::list(RangeOperands& operands) {
  operands.read(scale);
  operands.read(row_scale);
  operands.read(bias);
}

View Dequantizer::with_integer_bias(PlanBuilder builder, const View& sums) const {
  if (!bias || bias->dtype != DType::kI32) return sums;
  return builder.map({Formula::kAdd, DType::kI32}, sums, *bias);
}

Fusion::Value Dequantizer::scaled(Fusion& fusion, Fusion::Value sums) const {
  if (scale) sums = fusion.map(Formula::kMul, {sums, fusion.load(*scale)});
  if (row_scale) sums = fusion.map(Formula::kMul, {sums, fusion.load(*row_scale)});
  if (!bias || bias->dtype == DType::kI32) return sums;
  return fusion.map(Formula::kAdd, {sums, fusion.load(*bias)});
}

void Dequantizer::add_steps(PlanBuilder builder, const View& out, const View& sums) const {
  const View biased = with_integer_bias(builder, sums);
  builder.fuse([&](Fusion& fusion) { fusion.store(out, scaled(fusion, fusion.load(biased))); });
}

}  // namespace foothill::ops
