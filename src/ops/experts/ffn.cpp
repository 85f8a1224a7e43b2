// FFNV2: two layers with an activation between them.
#include <array>

#include "math/formula_list.h"
#include "ops/common/quantize.h"
#include "ops/experts/grouped_rows.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

struct Activation {
  std::string_view name;
  Formula formula;
  bool is_gated;  // Then it applies to the first half of the columns, times the second.
};

Activation activation_of(std::string_view name) {
  constexpr std::array<Activation, 7> kActivations{{{"fastgelu", kFastGelu, false},
                                                    {"gelu", kGelu, false},
                                                    {"relu", kRelu, false},
                                                    {"silu", kSilu, false},
                                                    {"geglu", kGelu, true},
                                                    {"swiglu", kSilu, true},
                                                    {"reglu", kRelu, true}}};
  for (const Activation& each : kActivations) {
    if (each.name == name) return each;
  }
  refuse(R"(activation is "{}"; it must be fastgelu, gelu, relu, silu, geglu, swiglu or reglu)",
         name);
}

// The scale and the offset that quantise the activations, as [G, 1] or [G, N].
std::vector<View> requantisation(const Tensor& x, const MaybeTensor& scale,
                                 const MaybeTensor& offset, const Layer& second) {
  if (x.dtype != DType::kI8) {
    require_absent(scale, "with an x of floats");
    require_absent(offset, "with an x of floats");
    return {};
  }
  const int64_t groups = second.groups();
  const int64_t width = second.weights[0].shape()[1];
  const Tensor& factors = required(scale, "scaleOptional", "with an x of int8");
  const Tensor& shifts = required(offset, "offsetOptional", "with an x of int8");
  require_shape(shifts, {groups}, "a number for each expert");
  const bool is_per_expert = factors.shape() == shifts.shape();
  return {reshaped_output(factors, {groups, is_per_expert ? 1 : width},
                          "a number for each expert, or for each of its activations"),
          unsqueezed(shifts, 1)};
}

void check_dtypes(const Tensor& x, const LayerArguments& first, const LayerArguments& second,
                  const Tensor& out) {
  require_same_dtype(second.weight[0], first.weight[0]);
  if (x.dtype != DType::kI8) return require_same_dtype(out, x);
  if (!first.scale || !second.scale) {
    refuse("x has dtype int8; then deqScale1Optional and deqScale2Optional are required");
  }
  require_same_dtype(second.scale->at(0), first.scale->at(0));
  for (const MaybeTensors& bias : {first.bias, second.bias}) {
    if (bias) require_dtype(bias->at(0), {DType::kI32});
  }
}

void add_range(const GroupedRows& rows, const View& out, const RowOperands& in,
               Activation activation) {
  const PlanBuilder range = rows.builder();
  const bool is_quantised = in.x.dtype == DType::kI8;
  // Between int8 layers the NPU computes in f16, which decides how the activations are rounded.
  const PlanBuilder between =
      range.in(is_quantised && out.dtype == DType::kF16 ? DType::kF16 : DType::kF32);
  const int64_t width = in.layers[1].weights[0].shape()[1];
  const View first = between.empty({out.shape()[0], in.layers[0].width()});
  range.fuse([&](Fusion& fusion) { fusion.store(first, rows.apply(fusion, in.layers[0], in.x)); });
  View hidden = sliced(first, 1, 0, width);
  between.store(hidden, activation.formula, {hidden});
  if (activation.is_gated) hidden = between.map(kMul, {hidden, sliced(first, 1, width, width)});
  if (is_quantised) {
    between.store(hidden, kMul, {hidden, between.cast(rows.entries(in.tables[0]))});
    between.store(hidden, kAdd, {hidden, between.cast(rows.entries(in.tables[1]))});
    const View bytes = range.empty(DType::kI8, hidden.shape());
    range.store(bytes, kRoundSaturated, {hidden}, {kInt8Range.lowest, kInt8Range.highest});
    hidden = bytes;
  }
  range.fuse([&](Fusion& fusion) { fusion.store(out, rows.apply(fusion, in.layers[1], hidden)); });
}

}  // namespace

void plan_ffn(PlanBuilder builder, const LayerArguments& first, const LayerArguments& second,
              const Tensor& x, const std::optional<Dims>& expert_tokens, const MaybeTensor& scale,
              const MaybeTensor& offset, std::string_view activation_name, int64_t inner_precise,
              bool are_tokens_cumulative, const Tensor& out) {
  require_rank(x, 2, kUsualMaxRank);
  require_between("innerPrecise", inner_precise, 0, 1);
  const Activation activation = activation_of(activation_name);
  const bool has_experts = expert_tokens && !expert_tokens->empty();
  require_rank(first.weight[0], has_experts ? 3 : 2);
  require_rank(second.weight[0], has_experts ? 3 : 2);
  const int64_t depth = x.shape().back();
  const Layer up = first.checked(builder, x.dtype, depth);
  check_dtypes(x, first, second, out);
  if (activation.is_gated && up.width() % 2 != 0) {
    refuse("weight1 has {} columns; with {} it must have an even number", up.width(),
           activation_name);
  }
  const Layer down = second.checked(builder, x.dtype, up.width() / (activation.is_gated ? 2 : 1));
  if (down.groups() != up.groups() || down.width() != depth) {
    refuse("weight2 has shape {}; it must have weight1's {} experts and x's {} columns",
           to_string(second.weight[0].shape()), up.groups(), depth);
  }
  require_same_shape(out, x);
  const std::vector<View> tables = requantisation(x, scale, offset, down);
  const int64_t count = checked_count(x.layout.dimensions(0, x.rank() - 1).shape, "x");
  const View ends = has_experts
                        ? builder.literal(checked_ends(*expert_tokens, are_tokens_cumulative,
                                                       "expertTokensOptional", up.groups(), count))
                        : filled(count, {1});
  const View matrix = builder.reshape(x, {count, depth});
  builder.write_reshaped(out, matrix.shape(), [&](const View& result) {
    for_each_row_range(builder, {result}, ends, {matrix, std::nullopt, {up, down}, tables},
                       [activation](const GroupedRows& rows, auto outs, const RowOperands& in) {
                         add_range(rows, outs[0], in, activation);
                       });
  });
}

}  // namespace foothill::ops
