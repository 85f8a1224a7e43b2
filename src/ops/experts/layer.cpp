#include "ops/experts/layer.h"

#include "ops/common/indices.h"
#include "ops/experts/links.h"
#include "ops/experts/rules.h"
#include "ops/quantization/dequantizer.h"

namespace foothill::ops::experts {

using enum Formula;

namespace {

// `shape` is [N] or [G, N].
std::optional<View> table_of(PlanBuilder builder, const MaybeTensors& list, const Dims& shape) {
  if (!list) return std::nullopt;
  std::vector<View> members;
  for (const Tensor& member : *list) {
    if (member.shape() == with_sizes_at(shape, shape.size() - 1, {1, shape.back()})) {
      members.push_back(float_scale(builder, selected(member, shape.size() - 1, 0)));
    } else {
      require_shape(member, shape, "a number for each column of each weight");
      members.push_back(float_scale(builder, member));
    }
  }
  return stacked(builder, members);
}

void check_dtypes(const LayerArguments& layer, DType dtype) {
  const Tensor& weight = layer.weight[0];
  const auto forbid = [&](const MaybeTensors& list) {
    if (!list) return;
    refuse("{} is given; with x of dtype {} and {} of dtype {} it must be null", list->at(0).name,
           name(dtype), weight.name, name(weight.dtype));
  };
  const bool is_quantised = dtype == DType::kI8;
  const bool is_antiquantised = kFloat16Types.contains(dtype) && weight.dtype == DType::kI8;
  if (weight.dtype != dtype && !(is_antiquantised && layer.antiquant_scale)) {
    refuse(
        "{} has dtype {}; it must have x's, {}, or be int8 with antiquantisation scales and an x "
        "of 16-bit floats",
        weight.name, name(weight.dtype), name(dtype));
  }
  if (!is_quantised) {
    forbid(layer.scale);
    if (layer.bias) require_dtype(layer.bias->at(0), {dtype, DType::kF32});
  }
  for (const MaybeTensors& list : {layer.antiquant_scale, layer.antiquant_offset}) {
    if (!is_antiquantised) forbid(list);
    if (list) require_dtype(list->at(0), {dtype});
  }
}

// Pairs of a group and its size. The groups that have rows must come in ascending order.
View ends_of_pairs(PlanBuilder builder, const Tensor& list, int64_t groups, int64_t rows) {
  require_rank(list, 2);
  require_shape(list, {list.shape()[0], 2}, "pairs of a group and its size");
  const View numbers = selected(list, 1, 0);
  const View sizes = selected(list, 1, 1);
  add_index_check(builder, sizes, rows + 1);
  const View listed_ends = builder.cumsum(sizes);
  add_index_check(builder, listed_ends, rows + 1);
  const View counts = builder.empty({groups});
  add_slice_sums(builder, counts, filled(0, {groups}), 0, numbers, sizes);
  View ends = builder.cumsum(counts);
  const View misplacement = builder.map(kSub, {gathered(builder, ends, numbers), listed_ends});
  add_index_check(builder, builder.map(kWhere, {sizes, misplacement, constant(0)}), 1);
  return ends;
}

}  // namespace

void require_members(const Tensors& list, const char* argument, size_t count, const char* origin) {
  if (list.size() != count) {
    refuse("{} has {} members; it must have {}, {}", argument, list.size(), origin, count);
  }
  for (const Tensor& member : list) require_same_dtype(member, list[0]);
}

void LayerArguments::check_lengths() const {
  if (weight.empty()) refuse("weight has no members; it must have at least one");
  require_members(weight, weight[0].name, weight.size(), "its own");
  for (const MaybeTensors& list : {bias, scale, antiquant_scale, antiquant_offset}) {
    if (list) require_members(*list, list->at(0).name, weight.size(), "one for each weight");
  }
}

Layer LayerArguments::checked(PlanBuilder builder, DType dtype, int64_t depth) const {
  check_lengths();
  check_dtypes(*this, dtype);
  const Tensor& first = weight[0];
  require_rank(first, 2, weight.size() == 1 ? 3 : 2);
  Dims shape = first.shape();
  if (first.rank() == 3 && shape[0] == 0) {
    refuse("{} has shape {}; it must have at least one matrix", first.name, to_string(shape));
  }
  shape[first.rank() - 2] = depth;
  Layer layer;
  for (const Tensor& member : weight) {
    require_shape(member, shape, "a row for each column of the input");
    layer.weights.push_back(member.rank() == 3 ? View(member) : unsqueezed(member, 0));
  }
  shape.extract(first.rank() - 2);
  layer.bias = table_of(builder, bias, shape);
  layer.scale = table_of(builder, scale ? scale : antiquant_scale, shape);
  layer.weight_offset = table_of(builder, antiquant_offset, shape);
  return layer;
}

LayerArguments LayerArguments::member(size_t number) const {
  const auto of = [&](const MaybeTensors& list) {
    return list ? as_list((*list)[number]) : std::nullopt;
  };
  return {{weight[number]}, of(bias), of(scale), of(antiquant_scale), of(antiquant_offset)};
}

View stacked(PlanBuilder builder, std::span<const View> members) {
  const View& first = members[0];
  if (members.size() == 1) return first.rank() == 2 ? first : unsqueezed(first, 0);
  View table = builder.empty(first.dtype, {std::ssize(members), first.count()});
  Step& step = builder.add(Concatenate{0}, table);
  for (const View& member : members) step.inputs.push_back(unsqueezed(member, 0));
  return table;
}

View group_ends(PlanBuilder builder, const Tensor& list, int64_t list_type, int64_t groups,
                int64_t rows) {
  builder = builder.in(DType::kI64);
  if (list_type == 2) return ends_of_pairs(builder, list, groups, rows);
  require_shape(list, {groups}, "a number for each group");
  add_index_check(builder, list, rows + 1);
  if (list_type == 0) {
    add_index_check(builder, group_sizes(builder, list), rows + 1);
    return list;
  }
  View ends = builder.cumsum(list);
  add_index_check(builder, ends, rows + 1);
  return ends;
}

std::vector<int64_t> checked_ends(const Dims& list, bool is_cumulative, const char* argument,
                                  int64_t groups, int64_t rows) {
  std::vector<int64_t> ends;
  int64_t end = 0;
  for (const int64_t number : list) {
    const int64_t before = is_cumulative ? 0 : end;
    if (number < end - before || number > rows - before) break;
    end = before + number;
    ends.push_back(end);
  }
  if (ends.size() != list.size() || std::ssize(ends) != groups || end != rows) {
    refuse("{} is {}; it must have the {} of {} groups that share the {} rows of x", argument,
           to_string(list), is_cumulative ? "ends" : "sizes", groups, rows);
  }
  return ends;
}

}  // namespace foothill::ops::experts
