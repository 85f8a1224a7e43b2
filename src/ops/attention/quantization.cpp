#include "ops/attention/quantization.h"
#include "ops/common/modes.h"

namespace foothill::ops {
namespace {

enum CacheMode : uint8_t { kPerChannel = 0, kPerHead = 2 };

// The scales of `groups` groups of neighbouring query heads.
struct ScaleShape {
  int64_t heads;
  int64_t groups;
  int64_t features;
};

View for_each_head(PlanBuilder builder, const Tensor& numbers, ScaleShape shape) {
  if (numbers.count() == 1) return squeezed(numbers);
  if (numbers.count() != shape.groups * shape.features) {
    refuse("{} has shape {}; it must have one element, or {} for each of {} heads", numbers.name,
           to_string(numbers.shape()), shape.features, shape.groups);
  }
  const View by_group = builder.reshape(numbers, {shape.groups, shape.features});
  return builder.reshape(unsqueezed(by_group, 1, shape.heads / shape.groups),
                         {shape.heads, 1, shape.features});
}

HeadScales read_scales(PlanBuilder builder, const ScaleAndOffset& given, ScaleShape shape) {
  HeadScales scales{for_each_head(builder, *given.scale, shape), std::nullopt};
  if (given.offset) scales.offset = for_each_head(builder, *given.offset, shape);
  return scales;
}

void check_offset(const ScaleAndOffset& given) {
  if (!given.offset) return;
  if (!given.scale) refuse("{} is given without its scale; it must be null", given.offset->name);
  require_like(*given.offset, *given.scale);
}

void check_mode(int64_t mode, const char* name) {
  if (mode == kPerChannel || mode == kPerHead) return;
  refuse_mode(name, mode, "0 (for each channel) or 2 (each head)");
}

ScaleAndOffset unstacked(const ScaleAndOffset& both, int64_t member) {
  const Tensor& scale = *both.scale;
  if (scale.rank() == 0 || scale.shape()[0] != 2) {
    refuse("{} has shape {}; its first size must be 2, for the key and the value", scale.name,
           to_string(scale.shape()));
  }
  ScaleAndOffset own{with_view(scale, selected(scale, 0, member))};
  if (both.offset) own.offset = with_view(*both.offset, selected(*both.offset, 0, member));
  return own;
}

}  // namespace

std::optional<CacheScales> read_cache_scales(PlanBuilder builder, const CacheQuantization& given,
                                             const View& keys, const View& values, int64_t heads) {
  check_mode(given.key_mode, "keyAntiquantMode");
  check_mode(given.value_mode, "valueAntiquantMode");
  for (const ScaleAndOffset* each : {&given.both, &given.key, &given.value}) {
    check_offset(*each);
    if (each->scale && keys.dtype != DType::kI8) {
      refuse("{} is given, and key has dtype {}; it must be null unless that is int8",
             each->scale->name, name(keys.dtype));
    }
  }
  if (keys.dtype != DType::kI8) return std::nullopt;
  const auto read = [&](const ScaleAndOffset& own, const View& cache, int64_t mode) {
    return read_scales(builder, own,
                       {heads, cache.shape()[1], mode == kPerHead ? 1 : cache.shape()[3]});
  };
  if (given.key.scale && given.value.scale) {
    return CacheScales{read(given.key, keys, given.key_mode),
                       read(given.value, values, given.value_mode)};
  }
  if (given.key.scale || given.value.scale || !given.both.scale) {
    refuse(
        "key has dtype int8; that needs antiquantScaleOptional, or both "
        "keyAntiquantScaleOptional and valueAntiquantScaleOptional");
  }
  return CacheScales{read(unstacked(given.both, 0), keys, kPerChannel),
                     read(unstacked(given.both, 1), values, kPerChannel)};
}

std::optional<HeadScales> read_output_scales(PlanBuilder builder, const ScaleAndOffset& given,
                                             const Tensor& out, int64_t heads, int64_t features) {
  check_offset(given);
  if (given.scale.has_value() != (out.dtype == DType::kI8)) {
    refuse("{} has dtype {}; it must be int8 if quantScale2Optional is given, and else a float",
           out.name, name(out.dtype));
  }
  if (!given.scale) return std::nullopt;
  return read_scales(builder, given, {heads, heads, features});
}

}  // namespace foothill::ops
