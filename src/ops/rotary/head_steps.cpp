#include "ops/rotary/head_steps.h"

#include <array>

#include "math/formula_list.h"
#include "ops/common/quantize.h"

namespace foothill::ops {
namespace {

constexpr std::array kOperands{
    &HeadSteps::integer_bias, &HeadSteps::weight_scale, &HeadSteps::token_scale,
    &HeadSteps::float_bias,   &HeadSteps::gamma,        &HeadSteps::cos,
    &HeadSteps::sin,          &HeadSteps::quant_scale,  &HeadSteps::quant_offset};

View dequantized(PlanBuilder builder, const HeadSteps& steps, View x) {
  if (!steps.weight_scale) return x;
  if (steps.integer_bias) x = builder.in(DType::kI32).map(Formula::kAdd, {x, *steps.integer_bias});
  View result = builder.empty(x.shape());
  builder.fuse([&](Fusion& fusion) {
    Fusion::Value value = fusion.load(x);
    const auto apply = [&](Formula formula, const std::optional<View>& operand) {
      if (operand) value = fusion.map(formula, {value, fusion.load(*operand)});
    };
    apply(Formula::kMul, steps.weight_scale);
    apply(Formula::kMul, steps.token_scale);
    apply(Formula::kAdd, steps.float_bias);
    fusion.store(result, value);
  });
  return result;
}

void add_range(PlanBuilder builder, const HeadSteps& steps, PlanBuilder::Views outputs, View x) {
  x = dequantized(builder, steps, x);
  if (steps.gamma) {
    const Normalize norm{Normalize::Kind::kRootMeanSquare, 1, steps.epsilon};
    x = builder.add_temporary(norm, DType::kF32, x.shape(), x, *steps.gamma);
  }
  if (steps.cos && steps.sin) {
    const View turned = builder.empty(x.shape());
    add_partial_rotation(builder, steps.pairing, turned, x, *steps.cos, *steps.sin);
    x = turned;
  }
  for (const View& out : outputs) {
    if (out.dtype == DType::kI8 && steps.quant_scale) {
      StaticQuant{*steps.quant_scale, steps.quant_offset, steps.quant_divides}(builder, out, x);
    } else {
      builder.store(out, x);
    }
  }
}

// As [D] or [N, D].
std::optional<View> per_feature(PlanBuilder builder, const MaybeTensor& tensor, const View& heads) {
  if (!tensor) return std::nullopt;
  const Dims token{heads.shape()[2], heads.shape()[3]};
  if (tensor->count() == token[1]) return builder.flatten(*tensor);
  if (tensor->count() != element_count(token)) {
    refuse("{} has shape {}; it must have an element for each feature of one head or of all, {}",
           tensor->name, to_string(tensor->shape()), to_string(token));
  }
  return builder.reshape(*tensor, token);
}

}  // namespace

void HeadSteps::add(PlanBuilder builder, const std::vector<View>& outputs,
                    const View& heads) const {
  const size_t dim = longest_dim(heads.shape(), 2);
  std::vector<PlanBuilder::Items> written;
  written.reserve(outputs.size());
  for (const View& out : outputs) written.push_back({out, dim});
  std::vector<PlanBuilder::Items> read{{heads, dim}};
  for (const auto member : kOperands) {
    const std::optional<View>& operand = this->*member;
    if (!operand) continue;
    const bool is_angle = member == &HeadSteps::cos || member == &HeadSteps::sin;
    const int64_t size = (is_angle ? operand->shape() : heads.shape()).back();
    read.push_back({broadcast(*operand, with_features(heads.shape(), size)), dim});
  }
  const auto body = [whole = *this](PlanBuilder range, PlanBuilder::Views outs,
                                    PlanBuilder::Views ins) {
    HeadSteps own = whole;
    size_t next = 1;
    for (const auto member : kOperands) {
      if (own.*member) own.*member = ins[next++];
    }
    add_range(range, own, outs, ins[0]);
  };
  builder.in(DType::kF32).for_each_range(written, read, body);
}

View HeadSteps::rows_for_cache(PlanBuilder builder, const CacheArguments& target,
                               const Tensor& model, const std::optional<View>& out,
                               const View& heads) const {
  const Tensor& cache = target.cache;
  const bool is_quantized = cache.dtype == DType::kI8;
  if (!is_quantized) require_same_dtype(cache, model);
  if (is_quantized != target.scale.has_value() || (target.offset && !is_quantized)) {
    refuse("{} has dtype {}; a cache of int8 must have a scale, and no other a scale or an offset",
           cache.name, name(cache.dtype));
  }
  HeadSteps steps = *this;
  steps.quant_scale = per_feature(builder, target.scale, heads);
  steps.quant_offset = per_feature(builder, target.offset, heads);
  std::vector<View> outputs{builder.empty(cache.dtype, heads.shape())};
  if (out) outputs.push_back(*out);
  steps.add(builder, outputs, heads);
  return outputs[0];
}

void require_norm_epsilon(double epsilon) {
  if (!(epsilon >= 0)) refuse("epsilon is {}; it must be at least 0", epsilon);
}

}  // namespace foothill::ops
