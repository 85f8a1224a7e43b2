// The steps that operators with quantised results share. They compute in f32.
#pragma once

#include <optional>

#include "ops/common/checks.h"

namespace foothill::ops {

// The whole numbers that a quantised element may be.
struct QuantRange {
  double lowest;
  double highest;
};

inline constexpr QuantRange kInt8Range{-128, 127};

// out = saturate(round(x * scale + offset)), or with x / scale. The operands broadcast.
struct StaticQuant {
  View scale;
  std::optional<View> offset = {};
  bool divides = false;
  QuantRange range = kInt8Range;

  // For a fusion that has computed x.
  Fusion::Value operator()(Fusion& fusion, Fusion::Value x) const;
  void operator()(PlanBuilder builder, const View& out, const View& x) const;
};

// Along the last dimension: scale = max |x| / highest, and out = round(x / scale). `scale_out`
// lacks that dimension. A row of zeros gives zeros. It reads x twice, so callers put it into a
// loop.
void add_dynamic_quant(PlanBuilder builder, const View& out, const View& scale_out, const View& x,
                       QuantRange range = kInt8Range);

}  // namespace foothill::ops
