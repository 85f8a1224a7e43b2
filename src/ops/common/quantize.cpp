#include "ops/common/quantize.h"

#include <limits>

#include "math/formula_list.h"

namespace foothill::ops {

Fusion::Value StaticQuant::operator()(Fusion& fusion, Fusion::Value x) const {
  x = fusion.map(divides ? Formula::kDiv : Formula::kMul, {x, fusion.load(scale)});
  if (offset) x = fusion.map(Formula::kAdd, {x, fusion.load(*offset)});
  return fusion.map(Formula::kRoundSaturated, {x}, {range.lowest, range.highest});
}

void StaticQuant::operator()(PlanBuilder builder, const View& out, const View& x) const {
  builder.in(DType::kF32).fuse([&](Fusion& fusion) {
    fusion.store(out, (*this)(fusion, fusion.load(x)));
  });
}

void add_dynamic_quant(PlanBuilder builder, const View& out, const View& scale_out, const View& x,
                       QuantRange range) {
  builder = builder.in(DType::kF32);
  const Reduce largest{Reduce::Kind::kNorm, DType::kF32, 1,
                       std::numeric_limits<double>::infinity()};
  const View scale =
      builder.map(Formula::kDiv, {builder.add_temporary(largest, DType::kF32, scale_out.shape(), x),
                                  builder.constant(range.highest)});
  StaticQuant{unsqueezed(scale, scale.rank()), std::nullopt, true, range}(builder, out, x);
  builder.store(scale_out, scale);
}

}  // namespace foothill::ops
