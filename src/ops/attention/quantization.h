// The scales of int8 caches and int8 outputs, as each query head needs them.
#pragma once

#include "ops/attention/inference.h"

namespace foothill::ops {

// Both broadcast to [N, 1, features].
struct HeadScales {
  View scale;
  std::optional<View> offset;
};

// A cached element stands for (element + offset) * scale.
struct CacheScales {
  HeadScales key;
  HeadScales value;
};

// Nothing for a cache of floats. `keys` and `values` are [B, H, T, features].
std::optional<CacheScales> read_cache_scales(PlanBuilder builder, const CacheQuantization& given,
                                             const View& keys, const View& values, int64_t heads);

// Nothing for an output of floats.
std::optional<HeadScales> read_output_scales(PlanBuilder builder, const ScaleAndOffset& given,
                                             const Tensor& out, int64_t heads, int64_t features);

}  // namespace foothill::ops
