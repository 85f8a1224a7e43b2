// From the integer sums of a quantised product back to floats.
#pragma once

#include "ops/quantization/arguments.h"

namespace foothill::ops {

// (sums + an int32 bias) * scale * row_scale + a float bias, in f32. All three broadcast.
struct Dequantizer {
  MaybeView scale = {};
  MaybeView row_scale = {};
  MaybeView bias = {};

  void list(RangeOperands& operands);
  // The part that is exact, and then the rest.
  View with_integer_bias(PlanBuilder builder, const View& sums) const;
  Fusion::Value scaled(Fusion& fusion, Fusion::Value sums) const;
  // Both.
  void add_steps(PlanBuilder builder, const View& out, const View& sums) const;
};

// Whether a scale has the 64-bit form that TransQuantParam makes.
inline bool is_packed_scale(const View& scale) { return size_of(scale.dtype) == sizeof(int64_t); }
// A scale in either form, as floats.
View float_scale(PlanBuilder builder, const View& scale);
// The offsets within a scale of the 64-bit form.
View packed_offset(PlanBuilder builder, const View& scale);

}  // namespace foothill::ops
