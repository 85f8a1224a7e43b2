// What happens to the heads of queries, keys and values between their projection and attention.
#pragma once

#include <optional>
#include <vector>

#include "ops/rotary/planners.h"
#include "ops/rotary/rotation.h"

namespace foothill::ops {

// The steps whose operands are present run in this order, in f32, on heads [B, S, N, D]. The
// operands broadcast to that shape, but the angles keep their own last size.
struct HeadSteps {
  // (x + integer_bias) * weight_scale * token_scale + float_bias
  std::optional<View> integer_bias;
  std::optional<View> weight_scale;
  std::optional<View> token_scale;
  std::optional<View> float_bias;

  // The RMS norm.
  std::optional<View> gamma;
  double epsilon = 0;

  // The rotation of the leading features.
  std::optional<View> cos;
  std::optional<View> sin;
  Pairing pairing = Pairing::kHalves;

  // For an output of int8.
  std::optional<View> quant_scale;
  std::optional<View> quant_offset;
  bool quant_divides = false;

  // Each output gets the result.
  void add(PlanBuilder builder, const std::vector<View>& outputs, const View& heads) const;

  // Checks the cache's dtype, scale and offset, and returns a row-major temporary with the rows
  // for it. `out` gets the result too. Unless it is of int8, the cache must have `model`'s dtype.
  View rows_for_cache(PlanBuilder builder, const CacheArguments& target, const Tensor& model,
                      const std::optional<View>& out, const View& heads) const;
};

void require_norm_epsilon(double epsilon);

}  // namespace foothill::ops
