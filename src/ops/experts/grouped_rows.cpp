#include "ops/experts/grouped_rows.h"

#include "math/formula_list.h"
#include "ops/experts/links.h"
#include "ops/experts/rules.h"

namespace foothill::ops::experts {

using enum Formula;

namespace {

// Calls visit(view, the dimension that has its rows), always in the same order.
template <class Visit>
void for_each_view(RowOperands& operands, const Visit& visit) {
  visit(operands.x, 0);
  if (operands.row_scale) visit(*operands.row_scale, 0);
  for (Layer& layer : operands.layers) {
    for (View& weight : layer.weights) visit(weight, std::nullopt);
    for (std::optional<View>* table : {&layer.bias, &layer.scale, &layer.weight_offset}) {
      if (*table) visit(**table, std::nullopt);
    }
  }
  for (View& table : operands.tables) visit(table, std::nullopt);
}

}  // namespace

GroupedRows::GroupedRows(PlanBuilder builder, const View& ends, int64_t count)
    : builder_(builder.in(DType::kF32)), ends_(ends) {
  builder = builder.in(DType::kI64);
  const View finished = builder.add_temporary(Search{DType::kI64, true}, DType::kI64, {count}, ends,
                                              builder.arange({count}));
  groups_ = builder.map(kMinimum, {finished, constant(ends.count() - 1)});
  are_used_ = unsqueezed(builder.map(kEq, {finished, groups_}), 1);
}

View GroupedRows::entries(const View& table) const {
  return table.shape()[0] == 1 ? table : gathered(builder_, table, groups_);
}

// The primitive takes one weight, whose first group begins at row 0. So each group's rows are moved
// there and back. The weights are not copied, and those of an empty group are not read.
void GroupedRows::add_listed_products(const View& out, const Layer& layer, const View& x) const {
  const PlanBuilder builder = builder_.in(DType::kI64);
  const ScatterSlices move{.single_indices = true, .skips_negative = true};
  const View rows = builder.arange(groups_.shape());
  const View sizes = group_sizes(builder, ends_);
  const View begins = builder.map(kSub, {ends_, sizes});
  const View own_rows = builder.empty(x.dtype, x.shape());
  add_zeros(builder, own_rows);
  add_zeros(builder, out);
  for (int64_t g = 0; g < layer.groups(); ++g) {
    const View begin = sliced(begins, 0, g, 1);
    const View size = sliced(sizes, 0, g, 1);
    const auto if_below_size = [&](const View& place, const View& index) {
      return unsqueezed(builder.map(kWhere, {builder.map(kLt, {place, size}), index, constant(-1)}),
                        1);
    };
    const View places = builder.map(kSub, {rows, begin});
    builder.add(move, own_rows, own_rows, if_below_size(places, places), x);
    const View product = builder.add_temporary(GroupedMatmul{out.dtype}, out.dtype, out.shape(),
                                               own_rows, layer.weights[g], size);
    builder.add(move, out, out, if_below_size(rows, builder.map(kAdd, {rows, begin})), product);
  }
}

View GroupedRows::sums(const Layer& layer, const View& x) const {
  const PlanBuilder builder = builder_.in(x.dtype == DType::kI8 ? DType::kI32 : DType::kF32);
  View out = builder.empty({x.shape()[0], layer.width()});
  if (layer.weights.size() == 1) {
    builder.add(GroupedMatmul{out.dtype}, out, x, layer.weights[0], ends_);
  } else {
    add_listed_products(out, layer, x);
  }
  if (layer.bias && layer.bias->dtype == DType::kI32) {
    builder.store(out, kAdd, {out, entries(*layer.bias)});
  }
  return out;
}

Fusion::Value GroupedRows::apply(Fusion& fusion, const Layer& layer, const View& x,
                                 const std::optional<View>& row_scale) const {
  Fusion::Value value = fusion.load(sums(layer, x));
  const auto combine = [&](Formula formula, const View& operand) {
    value = fusion.map(formula, {value, fusion.load(operand)});
  };
  if (layer.weight_offset) {
    value = fusion.map(
        kAffine, {fusion.load(builder_.sum(x)), fusion.load(entries(*layer.weight_offset)), value});
  }
  if (layer.scale) combine(kMul, entries(*layer.scale));
  if (row_scale) combine(kMul, unsqueezed(*row_scale, 1));
  if (layer.bias && layer.bias->dtype != DType::kI32) combine(kAdd, entries(*layer.bias));
  return value;
}

Fusion::Value GroupedRows::masked(Fusion& fusion, Fusion::Value value) const {
  return fusion.map(kWhere, {fusion.load(are_used_), value, fusion.load(builder_.constant(0))});
}

void for_each_row_range(PlanBuilder builder, const std::vector<View>& outputs, const View& ends,
                        RowOperands operands, RowBody body) {
  if (outputs[0].count() == 0) return;
  std::vector<PlanBuilder::Items> outs;
  outs.reserve(outputs.size());
  for (const View& out : outputs) outs.push_back({out, 0});
  // A range learns where it begins from its rows' numbers.
  std::vector<PlanBuilder::Items> inputs{{builder.arange({operands.x.shape()[0]}), 0}, {ends, {}}};
  for_each_view(operands, [&](const View& view, std::optional<size_t> dim) {
    inputs.push_back({view, dim});
  });
  builder.for_each_range(
      outs, inputs,
      [operands = std::move(operands), body = std::move(body)](PlanBuilder range, auto out,
                                                               auto in) {
        RowOperands own = operands;
        size_t next = 2;
        for_each_view(own, [&](View& view, std::optional<size_t> /*dim*/) { view = in[next++]; });
        const int64_t count = in[0].count();
        range = range.in(DType::kI64);
        const View own_ends = range.map(kClamp, {range.map(kSub, {in[1], sliced(in[0], 0, 0, 1)})},
                                        {0, static_cast<double>(count)});
        body(GroupedRows(range, own_ends, count), out, own);
      });
}

}  // namespace foothill::ops::experts
