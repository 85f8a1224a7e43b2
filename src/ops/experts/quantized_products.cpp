// Grouped int8 products that are fused with the step before or after them.
#include "ops/common/indices.h"
#include "ops/common/quantize.h"
#include "ops/experts/grouped_rows.h"
#include "ops/experts/links.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

// The inputs: x, the ends, the weight and its scale, each row's token and factor, and the shared
// expert's output if there is one.
void finalize_columns(PlanBuilder range, const View& out, PlanBuilder::Views in,
                      double shared_weight, int64_t shared_offset) {
  const int64_t count = in[0].shape()[0];
  const GroupedRows rows(range, in[1], count);
  const View products = range.empty({count, out.shape()[1]});
  range.fuse([&](Fusion& fusion) {
    fusion.store(products, rows.apply(fusion, {{in[2]}, {}, in[3], {}}, in[0]));
  });
  const View sums = range.empty(out.shape());
  add_linked_sums(range, sums, products, {range.arange({count}), in[4], in[5]});
  if (in.size() > 6) {
    const View part = sliced(sums, 0, shared_offset, in[6].shape()[0]);
    range.store(part, kAddScaled, {part, in[6]}, {shared_weight});
  }
  range.store(out, sums);
}

}  // namespace

void plan_grouped_matmul_swiglu_quant(PlanBuilder builder, const Tensor& x, const Tensors& weight,
                                      const Tensors& weight_scale, const Tensor& x_scale,
                                      const Tensor& list, int64_t list_type, const Tensor& out,
                                      const Tensor& scale_out) {
  require_rank(x, 2);
  require_between("groupListType", list_type, 0, 1);
  require_members(weight_scale, "weightScale", weight.size(), "one for each weight");
  const int64_t count = x.shape()[0];
  const Layer layer =
      LayerArguments{weight, {}, weight_scale}.checked(builder, x.dtype, x.shape()[1]);
  const int64_t half = layer.width() / 2;
  if (half == 0 || layer.width() % 2 != 0) {
    refuse("weight has {} columns; it must have a positive even number", layer.width());
  }
  require_shape(x_scale, {count}, "a number for each row of x");
  require_shape(out, {count, half}, "x's rows and half of the weight's columns");
  require_same_shape(scale_out, x_scale);
  for_each_row_range(
      builder, {out, scale_out}, group_ends(builder, list, list_type, layer.groups(), count),
      {x, x_scale, {layer}}, [half](const GroupedRows& rows, auto outs, const RowOperands& in) {
        const PlanBuilder range = rows.builder();
        const View halves = range.empty({in.x.shape()[0], 2 * half});
        range.fuse([&](Fusion& fusion) {
          const Fusion::Value value = rows.apply(fusion, in.layers[0], in.x, in.row_scale);
          fusion.store(halves, rows.masked(fusion, value));
        });
        const View gated =
            range.map(kSwiGlu, {sliced(halves, 1, 0, half), sliced(halves, 1, half, half)});
        add_dynamic_quant(range, outs[0], outs[1], gated);
      });
}

void plan_grouped_matmul_finalize_routing(PlanBuilder builder, const Tensor& x,
                                          const Tensor& weight, const Tensor& scale,
                                          const MaybeTensor& row_scale, const Tensor& list,
                                          const MaybeTensor& shared, const MaybeTensor& logit,
                                          const Tensor& row_index, float shared_weight,
                                          int64_t shared_offset, int64_t list_type,
                                          const Tensor& out) {
  require_rank(x, 2);
  require_rank(weight, 3);
  require_rank(out, 2);
  require_between("groupListType", list_type, 0, 1);
  const Dims rows{x.shape()[0]};
  const int64_t tokens = out.shape()[0];
  const Layer layer =
      LayerArguments{{weight}, {}, Tensors{scale}}.checked(builder, x.dtype, x.shape()[1]);
  require_shape(out, {tokens, layer.width()}, "the weight's columns");
  require_shape(row_index, rows, "a number for each row of x");
  View factors = filled(1, rows, DType::kF32);
  for (const MaybeTensor& factor : {row_scale, logit}) {
    if (!factor) continue;
    require_shape(*factor, rows, "a number for each row of x");
    factors = builder.map(kMul, {*factor, factors});
  }
  const View ends = group_ends(builder, list, list_type, layer.groups(), rows[0]);
  // The indices of rows after the last group may be anything.
  const View is_used = selected(GroupedRows(builder, ends, rows[0]).are_used(), 1, 0);
  const View targets = builder.in(DType::kI64).map(kWhere, {is_used, row_index, constant(-1)});
  add_upper_check(builder, targets, tokens);
  std::vector<PlanBuilder::Items> inputs{
      {x, {}}, {ends, {}}, {weight, 2}, {layer.scale.value(), 1}, {targets, {}}, {factors, {}}};
  if (shared) {
    require_rank(*shared, 2);
    require_shape(*shared, {std::min(shared->shape()[0], tokens), layer.width()},
                  "at most the rows of out");
    require_between("sharedInputOffset", shared_offset, 0, tokens - shared->shape()[0]);
    inputs.push_back({*shared, 1});
  }
  // Any row may add to any token, so it is the columns that are independent.
  builder.for_each_range({{out, 1}}, inputs, [=](PlanBuilder range, auto outs, auto in) {
    finalize_columns(range, outs[0], in, shared_weight, shared_offset);
  });
}

void plan_quant_grouped_matmul_dequant(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                                       const Tensor& weight_scale, const Tensor& list,
                                       const MaybeTensor& x_scale, const MaybeTensor& smooth_scale,
                                       std::optional<std::string_view> given_mode,
                                       bool transposes_weight, const Tensor& out) {
  require_rank(x, 2);
  require_rank(weight, 3);
  const std::string_view mode = given_mode.value_or("pertoken");
  if (mode != "pertoken" && mode != "pertensor") {
    refuse(R"(quantModeOptional is "{}"; it must be "pertoken" or "pertensor")", mode);
  }
  const int64_t count = x.shape()[0];
  const Tensor matrices =
      transposes_weight ? with_view(weight, matrices_transposed(weight)) : weight;
  const Layer layer = LayerArguments{{matrices}, {}, Tensors{weight_scale}}.checked(
      builder, DType::kI8, x.shape()[1]);
  require_shape(out, {count, layer.width()}, "the product's shape");
  RowOperands operands{x, std::nullopt, {layer}};
  if (mode == "pertensor") {
    require_shape(required(x_scale, "xScaleOptional", "with pertensor"), {1}, "one number");
  } else if (x_scale) {
    require_shape(*x_scale, {count}, "a number for each row of x");
  }
  if (x_scale) operands.row_scale = broadcast(*x_scale, {count});
  if (smooth_scale) {
    require_shape(*smooth_scale, {x.shape()[1]}, "a number for each column of x");
    operands.tables = {*smooth_scale};
  }
  for_each_row_range(
      builder, {out}, group_ends(builder, list, 0, layer.groups(), count), operands,
      [](const GroupedRows& rows, auto outs, const RowOperands& in) {
        const PlanBuilder range = rows.builder();
        const View smooth = in.tables.empty() ? in.x : range.map(kMul, {in.x, in.tables[0]});
        const View bytes = range.empty(DType::kI8, in.x.shape());
        const View scale = in.row_scale ? *in.row_scale : range.empty({in.x.shape()[0]});
        if (in.row_scale) {
          StaticQuant{unsqueezed(scale, 1), std::nullopt, true}(range, bytes, smooth);
        } else {
          add_dynamic_quant(range, bytes, scale, smooth);
        }
        range.fuse([&](Fusion& fusion) {
          fusion.store(outs[0],
                       rows.masked(fusion, rows.apply(fusion, in.layers[0], bytes, scale)));
        });
      });
}

}  // namespace foothill::ops
