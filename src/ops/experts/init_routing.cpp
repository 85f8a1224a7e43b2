// The versions of MoeInitRouting, which copy each token once for each of its experts.
#include "ops/common/indices.h"
#include "ops/common/quantize.h"
#include "ops/experts/links.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

constexpr int64_t kAfterAllExperts = int64_t{1} << 31;

void check_pairs(const Tensor& x, const Tensor& expert_index) {
  require_rank(x, 2);
  require_rank(expert_index, 2);
  require_shape(expert_index, {x.shape()[0], expert_index.shape()[1]}, "a row for each of x's");
  require_int32_count(expert_index.count(), expert_index.name);
}

// Which row each pair gets. Pairs of experts outside [first, end) get none.
struct Routing {
  int64_t first;
  int64_t end;
  Dims rows;  // [count], or [experts, capacity].
  Sorted pairs;
  View row_of_pair;  // [T, K]

  // How many pairs the experts up to each one have, before any is dropped for lack of room.
  View ends(PlanBuilder builder) const {
    const View experts = builder.add_temporary(Iota{Scalar::of(first), Scalar::of(int64_t{1})},
                                               DType::kI64, {end - first});
    return builder.add_temporary(Search{DType::kI64, true}, DType::kI64, experts.shape(),
                                 pairs.values, experts);
  }
};

Dims checked_rows(int64_t pairs, const RoutingSizes& sizes) {
  require_between("dropPadMode", sizes.pad_mode, 0, 1);
  if (sizes.pad_mode == 0) return {sizes.active > 0 ? std::min(sizes.active, pairs) : pairs};
  require_between("expertNum", sizes.experts, 1, kAfterAllExperts - 1);
  require_between("expertCapacity", sizes.capacity, 1, (kAfterAllExperts - 1) / sizes.experts);
  return {sizes.experts, sizes.capacity};
}

Routing add_routing(PlanBuilder builder, const Tensor& expert_index, const RoutingSizes& sizes,
                    int64_t first, int64_t end) {
  builder = builder.in(DType::kI64);
  const Dims rows = checked_rows(expert_index.count(), sizes);
  const View experts = builder.flatten(expert_index);
  const Sorted pairs =
      sorted(builder, builder.map(kWhere, {builder.map(kLt, {experts, constant(first)}),
                                           constant(kAfterAllExperts), experts}));
  View row = builder.arange(experts.shape());
  View has_row = builder.map(kLt, {pairs.values, constant(end)});
  if (sizes.pad_mode == 1) {
    const View begin = builder.add_temporary(Search{DType::kI64, false}, DType::kI64, row.shape(),
                                             pairs.values, pairs.values);
    const View place = builder.map(kSub, {row, begin});
    has_row = builder.map(kMul, {has_row, builder.map(kLt, {place, constant(sizes.capacity)})});
    row = builder.map(kAddScaled, {place, pairs.values}, {static_cast<double>(sizes.capacity)});
  }
  const View row_of_pair =
      scattered(builder, pairs.positions, builder.map(kWhere, {has_row, row, constant(-1)}));
  return {first, end, rows, pairs, builder.reshape(row_of_pair, expert_index.shape())};
}

void store_pairs(PlanBuilder builder, const Tensor& out, const View& values) {
  require_shape(out, {values.count()}, "a number for each element of expertIdx");
  builder.store(out, builder.flatten(values));
}

void store_counts(PlanBuilder builder, const MaybeTensor& out, const Routing& routing,
                  bool is_cumulative) {
  if (!out) return;
  require_shape(*out, {routing.end - routing.first}, "a number for each active expert");
  const View ends = routing.ends(builder);
  builder.store(*out, is_cumulative ? ends : group_sizes(builder, ends));
}

// Each expert that has pairs, and their count. Zeros follow.
void store_counts_by_expert(PlanBuilder builder, const Tensor& out, const Routing& routing,
                            int64_t experts) {
  builder = builder.in(DType::kI64);
  const int64_t active = routing.end - routing.first;
  require_between("expertNum", experts, routing.end, kAfterAllExperts);
  require_shape(out, {experts, 2}, "two numbers for each of expertNum experts");
  const View counts = group_sizes(builder, routing.ends(builder));
  const Sorted used = top_k(builder, builder.map(kSign, {counts}), active);
  const View listed = sliced(out, 0, 0, active);
  builder.store(selected(listed, 1, 0), kMul,
                {used.values, builder.map(kAdd, {used.positions, constant(routing.first)})});
  builder.store(selected(listed, 1, 1), gathered(builder, counts, used.positions));
  add_zeros(builder, sliced(out, 0, active, experts - active));
}

// Has `write` fill `out` as a matrix.
void write_rows(PlanBuilder builder, const Tensor& out, const Tensor& x, const Routing& routing,
                FunctionRef<void(const View&)> write) {
  require_shape(out, with_sizes_at(x.shape(), 0, routing.rows), "the routed rows, like x's");
  builder.write_reshaped(out, {element_count(routing.rows), x.shape()[1]}, write);
}

void add_copies(PlanBuilder builder, const Tensor& out, const Tensor& x, const Routing& routing) {
  require_same_dtype(out, x);
  write_rows(builder, out, x, routing,
             [&](const View& rows) { add_spread(builder, rows, x, routing.row_of_pair); });
}

struct Quantisation {
  bool is_dynamic;
  MaybeTensor scale;
  MaybeTensor offset;

  void check(int64_t experts, int64_t width) const {
    if (!is_dynamic) {
      require_shape(required(scale, "scaleOptional", "with quantMode 0"), {1}, "one number");
      require_shape(required(offset, "offsetOptional", "with quantMode 0"), {1}, "one number");
      return;
    }
    require_absent(offset, "with quantMode 1");
    if (scale && scale->shape() != Dims{1, width}) {
      require_shape(*scale, {experts, width}, "one row, or a row for each active expert");
    }
  }
};

// The inputs: x; each row's token, expert, and whether it has any; then the scale and the offset.
void quantise_range(PlanBuilder range, bool is_dynamic, PlanBuilder::Views out,
                    PlanBuilder::Views in) {
  View rows = gathered(range, in[0], in[1]);
  if (!is_dynamic) {
    // The NPU scales and shifts in f16.
    const PlanBuilder half = range.in(DType::kF16);
    rows = half.map(kAdd, {half.map(kMul, {half.cast(rows), half.cast(in[4])}), half.cast(in[5])});
  } else if (in.size() > 4) {
    rows = range.map(kMul, {rows, in[4].shape()[0] == 1 ? in[4] : gathered(range, in[4], in[2])});
  }
  rows = range.map(kWhere, {unsqueezed(in[3], 1), rows, range.constant(0)});
  if (is_dynamic) return add_dynamic_quant(range, out[0], out[1], rows);
  range.store(out[0], kRoundSaturated, {rows}, {kInt8Range.lowest, kInt8Range.highest});
}

void add_quantised_copies(PlanBuilder builder, const Tensor& out, const MaybeTensor& given_scales,
                          const Tensor& x, const Tensor& expert_index, const Routing& routing,
                          const Quantisation& quant) {
  require_dtype(x, kFloatsUpTo32);
  require_dtype(out, {DType::kI8});
  quant.check(routing.end - routing.first, x.shape()[1]);
  const int64_t count = element_count(routing.rows);
  const MaybeTensor scales_out = if_wanted(builder, given_scales, quant.is_dynamic);
  if (scales_out) require_shape(*scales_out, {count}, "a number for each routed row");
  write_rows(builder, out, x, routing, [&](const View& rows) {
    if (x.count() == 0 || expert_index.count() == 0) {
      if (scales_out) add_zeros(builder, *scales_out);
      return add_zeros(builder, rows);
    }
    const auto by_row = [&](const View& of_pairs) {
      View result = builder.empty(DType::kI64, {count});
      add_spread(builder, result, of_pairs, unsqueezed(builder.flatten(routing.row_of_pair), 1));
      return result;
    };
    const int64_t pairs = expert_index.count();
    const View experts =
        builder.in(DType::kI64).map(kSub, {builder.flatten(expert_index), constant(routing.first)});
    std::vector<PlanBuilder::Items> inputs{
        {x, {}},
        {by_row(quotients(builder, pairs, expert_index.shape()[1])), 0},
        {by_row(experts), 0},
        {by_row(filled(1, {pairs})), 0}};
    if (quant.scale) inputs.push_back({*quant.scale, {}});
    if (quant.offset) inputs.push_back({*quant.offset, {}});
    std::vector<PlanBuilder::Items> outputs{{rows, 0}};
    if (quant.is_dynamic) {
      outputs.push_back({scales_out ? View(*scales_out) : builder.empty({count}), 0});
    }
    builder.for_each_range(outputs, inputs,
                           [is_dynamic = quant.is_dynamic](PlanBuilder range, auto outs, auto in) {
                             quantise_range(range, is_dynamic, outs, in);
                           });
  });
}

// All that V2 and QuantV2 do, but for the copies.
Routing add_v2_indices(PlanBuilder builder, const Tensor& x, const Tensor& expert_index,
                       const RoutingSizes& sizes, int64_t count_mode, bool wants_demand,
                       const Tensor& rows_out, const MaybeTensor& counts_out,
                       const MaybeTensor& demand_out) {
  check_pairs(x, expert_index);
  require_between("expertTokensCountOrCumsumFlag", count_mode, 0, 2);
  const bool pads = sizes.pad_mode == 1;
  const bool wants_counts = !pads && count_mode != 0;
  require_between("expertNum", sizes.experts, wants_counts ? 1 : -1, kAfterAllExperts);
  Routing routing = add_routing(builder, expert_index, sizes, 0,
                                sizes.experts > 0 ? sizes.experts : kAfterAllExperts);
  store_pairs(builder, rows_out, routing.row_of_pair);
  store_counts(builder, if_wanted(builder, counts_out, wants_counts), routing, count_mode == 1);
  store_counts(builder, if_wanted(builder, demand_out, pads && wants_demand), routing, false);
  return routing;
}

Range checked_active_range(const std::optional<Dims>& given, const RoutingSizes& sizes) {
  if (!given || given->empty()) {
    require_between("expertNum", sizes.experts, 1, kAfterAllExperts);
    return {0, sizes.experts};
  }
  const Dims& range = *given;
  const int64_t limit = sizes.experts > 0 ? sizes.experts : kAfterAllExperts;
  if (range.size() != 2 || range[0] < 0 || range[0] >= range[1] ||
      range[1] > std::min(limit, kAfterAllExperts)) {
    refuse("activeExpertRangeOptional is {}; it must be [first, end] with 0 <= first < end <= {}",
           to_string(range), limit);
  }
  if (sizes.pad_mode == 1 && range != Dims{0, sizes.experts}) {
    refuse("activeExpertRangeOptional is {}; with dropPadMode 1 it must be [0, {}]",
           to_string(range), sizes.experts);
  }
  return {range[0], range[1]};
}

}  // namespace

void plan_moe_init_routing(PlanBuilder builder, const Tensor& x, const Tensor& row_index,
                           const Tensor& expert_index, int64_t active, const Tensor& out,
                           const Tensor& rows_out, const Tensor& experts_out) {
  check_pairs(x, expert_index);
  require_same_shape(row_index, expert_index);
  if (active < 0) refuse("activeNum is {}; it must not be negative", active);
  const int64_t tokens = x.shape()[0];
  const int64_t count = std::min(active, tokens) * expert_index.shape()[1];
  require_same_dtype(out, x);
  require_shape(out, {count, x.shape()[1]}, "K rows for each active token");
  add_index_check(builder, row_index, row_index.count());
  const Sorted pairs = sorted(builder, builder.flatten(expert_index));
  const View sources = gathered(builder, builder.flatten(row_index), pairs.positions);
  store_pairs(builder, rows_out, inverse(builder, sources));
  store_pairs(builder, experts_out, pairs.values);
  builder.add(GatherSlices{0}, out, x,
              builder.in(DType::kI64).map(kFmod, {sliced(sources, 0, 0, count), constant(tokens)}));
}

void plan_moe_init_routing_v2(PlanBuilder builder, const RoutingSizes& sizes, const Tensor& x,
                              const Tensor& expert_index, int64_t count_mode, bool wants_demand,
                              const Tensor& out, const Tensor& rows_out,
                              const MaybeTensor& counts_out, const MaybeTensor& demand_out) {
  add_copies(builder, out, x,
             add_v2_indices(builder, x, expert_index, sizes, count_mode, wants_demand, rows_out,
                            counts_out, demand_out));
}

void plan_moe_init_routing_quant_v2(PlanBuilder builder, const RoutingSizes& sizes, const Tensor& x,
                                    const Tensor& expert_index, const MaybeTensor& scale,
                                    const MaybeTensor& offset, int64_t count_mode,
                                    bool wants_demand, int64_t quant_mode, const Tensor& out,
                                    const Tensor& rows_out, const MaybeTensor& counts_out,
                                    const MaybeTensor& demand_out, const MaybeTensor& scales_out) {
  require_between("quantMode", quant_mode, 0, 1);
  const Routing routing = add_v2_indices(builder, x, expert_index, sizes, count_mode, wants_demand,
                                         rows_out, counts_out, demand_out);
  add_quantised_copies(builder, out, scales_out, x, expert_index, routing,
                       {quant_mode == 1, scale, offset});
}

void plan_moe_init_routing_v3(PlanBuilder builder, const RoutingSizes& sizes, const Tensor& x,
                              const Tensor& expert_index, const MaybeTensor& scale,
                              const MaybeTensor& offset, int64_t count_type, bool wants_counts,
                              int64_t quant_mode, const std::optional<Dims>& active_range,
                              int64_t row_index_type, const Tensor& out, const Tensor& rows_out,
                              const MaybeTensor& given_counts, const MaybeTensor& given_scales) {
  check_pairs(x, expert_index);
  if (quant_mode < -1 || quant_mode > 1) refuse_mode("quantMode", quant_mode, "-1, 0 or 1");
  const bool pads = sizes.pad_mode == 1;
  require_between("expertTokensNumType", count_type, 0, pads ? 1 : 2);
  require_between("rowIdxType", row_index_type, 0, pads ? 0 : 1);
  const auto [first, end] = checked_active_range(active_range, sizes);
  const Routing routing = add_routing(builder, expert_index, sizes, first, end);
  store_pairs(builder, rows_out,
              row_index_type == 0 ? routing.row_of_pair : routing.pairs.positions);
  const MaybeTensor counts_out = if_wanted(builder, given_counts, wants_counts);
  if (counts_out && count_type == 2) {
    store_counts_by_expert(builder, *counts_out, routing, sizes.experts);
  } else {
    store_counts(builder, counts_out, routing, count_type == 0 && !pads);
  }
  if (quant_mode != -1) {
    return add_quantised_copies(builder, out, given_scales, x, expert_index, routing,
                                {quant_mode == 1, scale, offset});
  }
  add_copies(builder, out, x, routing);
  require_absent(offset, "with quantMode -1");
  if (scale) require_shape(*scale, {x.shape()[0]}, "a number for each row of x");
  if (const MaybeTensor scales_out = if_wanted(builder, given_scales, scale.has_value())) {
    require_shape(*scales_out, {element_count(routing.rows)}, "a number for each routed row");
    add_spread(builder, *scales_out, scale.value(), routing.row_of_pair);
  }
}

}  // namespace foothill::ops
