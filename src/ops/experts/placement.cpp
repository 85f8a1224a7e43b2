// Counts the experts' tokens, reorders those that other ranks sent, and picks experts' replicas.
#include "ops/common/indices.h"
#include "ops/experts/links.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

constexpr int64_t kInt32Limit = int64_t{1} << 31;

void add_pruning(PlanBuilder builder, const Tensor& out, const MaybeTensor& scales,
                 const MaybeTensor& threshold, const MaybeTensor& active) {
  if (!scales) {
    require_absent(threshold, "without expertScalesOptional");
    require_absent(active, "without expertScalesOptional");
    return builder.store(out, filled(1, {}, DType::kBool));
  }
  require_shape(*scales, out.shape(), "expertIds's");
  const Tensor& share =
      required(threshold, "pruningThresholdOptional", "with expertScalesOptional");
  const int64_t k = out.shape()[1];
  if (share.shape() != Dims{1, k}) require_shape(share, {k}, "a number for each of K experts");
  if (active) require_shape(*active, {out.shape()[0]}, "a flag for each token");
  if (out.count() == 0) return;
  const View least = builder.map(kMul, {builder.sum(*scales), share});
  builder.store(out, kLogicalAnd,
                {builder.map(kLogicalNot, {builder.map(kLt, {*scales, least})}),
                 active ? unsqueezed(*active, 1) : builder.constant(1)});
}

}  // namespace

void plan_moe_compute_expert_tokens(PlanBuilder builder, const Tensor& sorted_experts,
                                    int64_t experts, const Tensor& out) {
  require_rank(sorted_experts, 1);
  require_int32_count(sorted_experts.count(), sorted_experts.name);
  require_between("numExperts", experts, 1, kInt32Limit - 1);
  require_shape(out, {experts}, "numExperts numbers");
  builder.add(Search{DType::kI32, true}, out, sorted_experts, builder.arange({experts}));
}

void plan_moe_re_routing(PlanBuilder builder, const Tensor& tokens, const Tensor& counts,
                         const MaybeTensor& scales, int64_t count_type, int64_t index_type,
                         const Tensor& out, const MaybeTensor& given_scales,
                         const Tensor& index_out, const Tensor& counts_out) {
  builder = builder.in(DType::kI64);
  require_rank(tokens, 2);
  require_rank(counts, 2);
  require_between("expertTokenNumType", count_type, 0, 1);
  require_between("idxType", index_type, 0, 1);
  const Dims rows{tokens.shape()[0]};
  const int64_t experts = counts.shape()[1];
  require_int32_count(rows[0], tokens.name);
  require_like(out, tokens);
  require_shape(index_out, rows, "a number for each token");
  require_same_dtype(counts_out, counts);
  require_shape(counts_out, {experts}, "a number for each expert");
  if (scales) require_shape(*scales, rows, "a number for each token");
  add_index_check(builder, counts, kInt32Limit);

  // The tokens arrive by rank and then by expert, so a stable sort by expert keeps the ranks'
  // order.
  const View cell =
      builder.add_temporary(Search{DType::kI64, true}, DType::kI64, rows,
                            builder.cumsum(builder.flatten(counts)), builder.arange(rows));
  const View expert =
      builder.map(kWhere, {builder.map(kLt, {cell, constant(counts.count())}),
                           builder.map(kFmod, {cell, constant(experts)}), constant(experts)});
  const View order = sorted(builder, expert).positions;
  builder.add(GatherSlices{0}, out, tokens, order);
  if (const MaybeTensor scales_out = if_wanted(builder, given_scales, scales.has_value())) {
    require_shape(*scales_out, rows, "a number for each token");
    builder.add(GatherSlices{0}, *scales_out, scales.value(), order);
  }
  builder.store(index_out, index_type == 0 ? order : inverse(builder, order));
  const View totals = selected(builder.sum(transposed(counts, 0, 1)), 1, 0);
  builder.store(counts_out, count_type == 0 ? builder.cumsum(totals) : totals);
}

void plan_moe_update_expert(PlanBuilder builder, const Tensor& experts, const Tensor& table,
                            const MaybeTensor& scales, const MaybeTensor& threshold,
                            const MaybeTensor& active, int64_t rank, int64_t world_size,
                            int64_t mode, const Tensor& out, const Tensor& mask_out) {
  require_rank(experts, 2);
  require_rank(table, 2);
  const int64_t columns = table.shape()[1];
  if (columns < 2) {
    refuse("eplbTable has shape {}; a row must have a count and at least one replica",
           to_string(table.shape()));
  }
  require_between("balanceMode", mode, 0, 1);
  if (mode == 0) {
    require_between("worldSize", world_size, 1, kInt32Limit - 1);
    require_between("localRankId", rank, 0, world_size - 1);
  }
  require_like(out, experts);
  require_same_shape(mask_out, experts);
  add_pruning(builder, mask_out, scales, threshold, active);
  if (out.count() == 0) return;

  builder = builder.in(DType::kI64);
  const View replicas = gathered(builder, selected(table, 1, 0), experts);
  add_index_check(builder, builder.map(kSub, {replicas, constant(1)}), columns - 1);
  View replica;
  if (mode == 0) {
    // Each replica serves ceil(world_size / replicas) neighbouring ranks.
    const View served = builder.map(
        kAdd, {builder.map(kTruncDiv, {constant(world_size - 1), replicas}), constant(1)});
    replica = builder.map(kTruncDiv, {constant(rank), served});
  } else {
    replica = builder.map(kFmod, {unsqueezed(builder.arange({experts.shape()[0]}), 1), replicas});
  }
  const View cells =
      builder.map(kAdd, {builder.map(kMul, {experts, constant(columns - 1)}), replica});
  builder.store(out, builder.add_temporary(Gather{}, table.dtype, cells.shape(),
                                           sliced(table, 1, 1, columns - 1), cells));
}

}  // namespace foothill::ops
