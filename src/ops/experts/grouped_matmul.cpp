// The versions of GroupedMatmul and of GroupedMatmulAdd.
#include "math/formula_list.h"
#include "ops/common/quantize.h"
#include "ops/experts/grouped_rows.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"
#include "ops/quantization/dequantizer.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

constexpr int64_t kNoGroups = -1;
constexpr int64_t kGroupsOfRows = 0;
constexpr int64_t kGroupsOfDepth = 2;

std::optional<Formula> activation_of(int64_t type) {
  switch (type) {
    case 0: return std::nullopt;
    case 1: return kRelu;
    case 2: return kTanhGelu;
    case 4: return kFastGelu;
    case 5: return kSilu;
    default: refuse("actType is {}; it must be 0 (none), 1, 2, 4 or 5", type);
  }
}

// A 64-bit scale also has the offset of an int8 result.
View packed_offsets(PlanBuilder builder, const Tensors& scale, const Layer& layer) {
  builder = builder.in(DType::kI64);
  std::vector<View> members;
  for (const Tensor& member : scale) members.push_back(builder.flatten(member));
  return builder.reshape(packed_offset(builder, stacked(builder, members)),
                         {layer.groups(), layer.width()});
}

// All that one call does to a matrix x.
struct Product {
  LayerArguments arguments;
  MaybeTensor row_scale;
  std::optional<Formula> activation;

  bool only_multiplies() const {
    return !arguments.bias && !arguments.scale && !arguments.antiquant_scale && !row_scale &&
           !activation;
  }

  void check_dtypes(const Tensor& x, const Tensor& out) const {
    if (x.dtype != DType::kI8) {
      require_same_dtype(out, x);
      if (row_scale) {
        refuse("{} is given; with x of dtype {} it must be null", row_scale->name, name(x.dtype));
      }
    } else if (out.dtype == DType::kI32) {
      if (arguments.scale || row_scale || activation) {
        refuse("out has dtype int32; then there must be no scale and no activation");
      }
      if (arguments.bias) require_dtype(arguments.bias->at(0), {DType::kI32});
    }
  }

  void add(PlanBuilder builder, const View& out, const View& x, const Layer& layer,
           const View& ends) const {
    if (only_multiplies() && layer.weights.size() == 1 &&
        (x.dtype != DType::kI8 || out.dtype == DType::kI32)) {
      const DType dtype = x.dtype == DType::kI8 ? DType::kI32 : DType::kF32;
      if (out.count() > 0) builder.add(GroupedMatmul{dtype}, out, x, layer.weights[0], ends);
      return;
    }
    RowOperands operands{x, std::nullopt, {layer}};
    if (row_scale) {
      operands.row_scale = reshaped_output(*row_scale, {x.shape()[0]}, "a number for each row");
    }
    if (out.dtype == DType::kI8 && arguments.scale && size_of(arguments.scale->at(0).dtype) == 8) {
      operands.tables = {packed_offsets(builder, *arguments.scale, layer)};
    }
    for_each_row_range(builder, {out}, ends, operands,
                       [formula = activation](const GroupedRows& rows, auto outs, const auto& in) {
                         add_range(rows, outs[0], in, formula);
                       });
  }

  static void add_range(const GroupedRows& rows, const View& out, const RowOperands& in,
                        std::optional<Formula> activation) {
    if (out.dtype == DType::kI32) {
      const View sums = rows.sums(in.layers[0], in.x);
      return rows.builder().in(DType::kI32).store(out, kMul, {sums, rows.are_used()});
    }
    rows.builder().fuse([&](Fusion& fusion) {
      Fusion::Value value = rows.apply(fusion, in.layers[0], in.x, in.row_scale);
      if (activation) value = fusion.map(*activation, {value});
      for (const View& offsets : in.tables) {
        value = fusion.map(kAdd, {value, fusion.load(rows.entries(offsets))});
      }
      if (out.dtype == DType::kI8) {
        value = fusion.map(kRoundSaturated, {value}, {kInt8Range.lowest, kInt8Range.highest});
      }
      fusion.store(out, rows.masked(fusion, value));
    });
  }
};

// x[i] @ weight[i] for each i, into out[i] or into consecutive rows of one output.
void add_separate_products(PlanBuilder builder, const Tensors& x, const LayerArguments& arguments,
                           const MaybeTensors& row_scales, std::optional<Formula> activation,
                           bool joins, const Tensors& out) {
  require_members(x, "x", arguments.weight.size(), "one for each weight");
  require_members(out, "out", joins ? 1 : x.size(), "what splitItem asks for");
  int64_t total = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    require_rank(x[i], 2, joins ? 2 : kUsualMaxRank);
    require_rank(arguments.weight[i], 2);
    total = size_product(total + x[i].shape()[0], 1, "x");
  }
  int64_t begin = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    const Product product{arguments.member(i),
                          row_scales ? MaybeTensor((*row_scales)[i]) : std::nullopt, activation};
    const Tensor& whole = out[joins ? 0 : i];
    const int64_t depth = x[i].shape().back();
    const Layer layer = product.arguments.checked(builder, x[i].dtype, depth);
    product.check_dtypes(x[i], whole);
    Dims shape = x[i].shape();
    shape.back() = 1;
    const int64_t rows = checked_count(shape, "x");
    shape.back() = layer.width();
    require_shape(whole, joins ? Dims{total, layer.width()} : shape, "the product's shape");
    const View matrix = builder.reshape(x[i], {rows, depth});
    builder.write_reshaped(
        joins ? sliced(whole, 0, begin, rows) : View(whole), {rows, layer.width()},
        [&](const View& part) { product.add(builder, part, matrix, layer, filled(rows, {1})); });
    begin += rows;
  }
}

// `x` cut along `dim`.
Tensors pieces_of(const Tensor& x, size_t dim, const std::vector<int64_t>& ends) {
  Tensors pieces;
  int64_t begin = 0;
  for (const int64_t end : ends) {
    pieces.push_back(with_view(x, sliced(x, dim, begin, end - begin)));
    begin = end;
  }
  return pieces;
}

bool joins_outputs(int64_t split_item) {
  require_between("splitItem", split_item, 0, 3);
  return split_item >= 2;
}

// Each group has a part of x's columns and of the weight's rows.
void add_depth_groups(PlanBuilder builder, const Tensor& x, const Product& product,
                      const Tensor& list, int64_t list_type, bool joins, const Tensors& out) {
  const Tensors& weight = product.arguments.weight;
  if (!product.only_multiplies()) {
    refuse("groupType is 2; then there must be no bias, no scale and no activation");
  }
  require_dtype(x, kFloatsUpTo32);
  require_same_dtype(weight[0], x);
  Dims depths;
  for (const Tensor& member : weight) {
    require_rank(member, 2);
    depths.push_back(member.shape()[0]);
  }
  const int64_t depth = x.shape()[1];
  if (!joins) {
    const auto ends =
        checked_ends(depths, false, "the number of rows of each weight", std::ssize(weight), depth);
    return add_separate_products(builder, pieces_of(x, 1, ends), product.arguments, std::nullopt,
                                 std::nullopt, false, out);
  }
  require_members(weight, "weight", 1, "a single one with groupType 2");
  require_members(out, "out", 1, "what splitItem asks for");
  require_between("groupListType", list_type, 0, 1);
  const int64_t width = weight[0].shape()[1];
  require_shape(weight[0], {depth, width}, "a row for each column of x");
  require_same_dtype(out[0], x);
  require_shape(out[0], {list.count(), x.shape()[0], width}, "a product for each group");
  builder.add(GroupedMatmul{DType::kF32}, out[0], x, weight[0],
              group_ends(builder, list, list_type, list.count(), depth));
}

}  // namespace

void plan_grouped_matmul(PlanBuilder builder, const Tensors& x, const LayerArguments& arguments,
                         const std::optional<Dims>& list, int64_t split_item, const Tensors& out) {
  arguments.check_lengths();
  Tensors pieces = x;
  if (list && !list->empty()) {
    int64_t rows = 0;
    for (const Tensor& member : x) {
      require_rank(member, 2);
      rows = size_product(rows + member.shape()[0], 1, "x");
    }
    const auto ends =
        checked_ends(*list, true, "groupListOptional", std::ssize(arguments.weight), rows);
    if (x.size() == 1) pieces = pieces_of(x[0], 0, ends);
  }
  add_separate_products(builder, pieces, arguments, std::nullopt, std::nullopt,
                        joins_outputs(split_item), out);
}

void plan_grouped_matmul_v4(PlanBuilder builder, const Tensors& x, const LayerArguments& arguments,
                            const MaybeTensors& row_scales, const MaybeTensor& list,
                            int64_t split_item, int64_t group_type, int64_t list_type,
                            int64_t activation_type, const Tensors& out) {
  arguments.check_lengths();
  if (x.empty()) refuse("x has no members; it must have at least one");
  if (row_scales) require_members(*row_scales, "perTokenScaleOptional", x.size(), "as many as x");
  if (group_type != kNoGroups && group_type != kGroupsOfRows && group_type != kGroupsOfDepth) {
    refuse("groupType is {}; it must be -1 (none), 0 (rows) or 2 (x's columns)", group_type);
  }
  require_between("groupListType", list_type, 0, 2);
  const bool joins = joins_outputs(split_item);
  const std::optional<Formula> activation = activation_of(activation_type);
  if (group_type == kNoGroups) require_absent(list, "with groupType -1");
  if (group_type == kNoGroups || (group_type == kGroupsOfRows && x.size() > 1)) {
    return add_separate_products(builder, x, arguments, row_scales, activation, joins, out);
  }
  require_members(x, "x", 1, "a single one with groupType 2");
  require_rank(x[0], 2);
  const Tensor& groups = required(list, "groupListOptional", "with groups in one x");
  const Product product{arguments, row_scales ? MaybeTensor(row_scales->at(0)) : std::nullopt,
                        activation};
  if (group_type == kGroupsOfDepth) {
    return add_depth_groups(builder, x[0], product, groups, list_type, joins, out);
  }
  const int64_t rows = x[0].shape()[0];
  const Layer layer = arguments.checked(builder, x[0].dtype, x[0].shape()[1]);
  if (!joins && layer.groups() > 1) {
    refuse("splitItem is {}; with groups of rows in one x it must be 2 or 3", split_item);
  }
  require_members(out, "out", 1, "what splitItem asks for");
  product.check_dtypes(x[0], out[0]);
  require_shape(out[0], {rows, layer.width()}, "the product's shape");
  product.add(builder, out[0], x[0], layer,
              group_ends(builder, groups, list_type, layer.groups(), rows));
}

void plan_grouped_matmul_add(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                             const Tensor& list, const Tensor& y, bool transposes_x,
                             int64_t group_type, int64_t list_type) {
  if (!transposes_x) refuse_mode("transposeX", 0, "true");
  if (group_type != kGroupsOfDepth) refuse("groupType is {}; it must be 2", group_type);
  require_between("groupListType", list_type, 0, 1);
  require_rank(x, 2);
  require_rank(weight, 2);
  require_same_dtype(weight, x);
  const int64_t groups = list.count();
  const int64_t depth = x.shape()[0];
  const int64_t rows = x.shape()[1];
  const int64_t width = weight.shape()[1];
  require_shape(weight, {depth, width}, "a row for each of x's");
  require_shape(y,
                y.rank() == 2 ? Dims{size_product(groups, rows, "groupList"), width}
                              : Dims{groups, rows, width},
                "a product for each group");
  const View sums = y.rank() == 2 ? split(y, 0, groups, rows) : View(y);
  const View ends = group_ends(builder, list, list_type, groups, depth);
  builder.for_each_range(
      {{sums, 1}}, {{sums, 1}, {transposed(x, 0, 1), 0}, {weight, {}}, {ends, {}}},
      [](PlanBuilder range, auto out, auto in) {
        const View products = range.add_temporary(GroupedMatmul{DType::kF32}, DType::kF32,
                                                  out[0].shape(), in[1], in[2], in[3]);
        range.store(out[0], kAdd, {in[0], products});
      });
}

}  // namespace foothill::ops
