// Chooses each token's experts from its scores.
#include <limits>

#include "ops/common/indices.h"
#include "ops/experts/links.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

View softmax(PlanBuilder builder, const View& x) {
  return builder.add_temporary(Normalize{Normalize::Kind::kSoftmax}, DType::kF32, x.shape(), x);
}

View at_experts(PlanBuilder builder, const View& scores, const View& chosen) {
  return builder.add_temporary(GatherSlices{1}, DType::kF32, chosen.shape(), scores, chosen);
}

// The experts that a table fixes for each token's id.
View looked_up(PlanBuilder builder, const Tensor& x, const Tensor& token_ids, const Tensor& table,
               int64_t k) {
  require_shape(token_ids, {x.shape()[0]}, "a number for each row of x");
  require_rank(table, 2);
  require_shape(table, {table.shape()[0], k}, "k experts for each id");
  View chosen = gathered(builder, table, token_ids);
  add_index_check(builder, chosen, x.shape()[1]);
  return chosen;
}

void check_choice(const Tensor& x, int64_t k, int64_t candidates, const Tensor& weights_out,
                  const Tensor& experts_out) {
  require_between("k", k, 1, candidates);
  require_int32_count(x.shape().back(), "x");
  Dims shape = x.shape();
  shape.back() = k;
  require_same_dtype(weights_out, x);
  require_shape(weights_out, shape, "x's shape with k in the last place");
  require_same_shape(experts_out, weights_out);
}

// Neighbouring experts form groups, and only the best groups' experts can be chosen.
struct Groups {
  int64_t count;
  int64_t kept;
  int64_t summed;  // A group scores the sum of this many of its best keys.

  View with_others_hidden(PlanBuilder builder, const View& keys) const {
    if (kept == count) return keys;
    const View grouped = split(keys, 1, count, keys.shape()[1] / count);
    const View scores = selected(builder.sum(top_k(builder, grouped, summed).values), 2, 0);
    const View best = top_k(builder, scores, kept).positions;
    const View is_kept =
        builder.add_temporary(Scatter{1, math::Combine::kReplace}, DType::kI64, scores.shape(),
                              filled(0, scores.shape()), best, filled(1, best.shape()));
    const View hidden = builder.empty(keys.shape());
    builder.store(split(hidden, 1, count, grouped.shape()[2]), kWhere,
                  {unsqueezed(is_kept, 2), grouped,
                   builder.constant(-std::numeric_limits<double>::infinity())});
    return hidden;
  }
};

Groups checked_groups(int64_t experts, int64_t count, int64_t kept, int64_t select_mode) {
  if (count < 1 || experts % count != 0) {
    refuse("groupCount is {}; it must divide the number of experts, {}", count, experts);
  }
  require_between("kGroup", kept, 1, count);
  require_between("groupSelectMode", select_mode, 0, 1);
  if (select_mode == 1 && kept < count && experts / count < 2) {
    refuse("groupCount is {}; with groupSelectMode 1 a group needs two of the {} experts", count,
           experts);
  }
  return {count, kept, select_mode + 1};
}

}  // namespace

void plan_moe_gating_top_k(PlanBuilder builder, const Tensor& x, const MaybeTensor& bias,
                           const MaybeTensor& token_ids, const MaybeTensor& table, int64_t k,
                           int64_t kept_groups, int64_t group_count, int64_t select_mode,
                           int64_t norm_type, bool wants_scores, double factor, double eps,
                           const Tensor& weights_out, const Tensor& experts_out,
                           const MaybeTensor& scores_out) {
  require_rank(x, 2);
  const int64_t experts = x.shape()[1];
  const Groups groups = checked_groups(experts, group_count, kept_groups, select_mode);
  require_between("normType", norm_type, 0, 1);
  check_choice(x, k, experts / group_count * kept_groups, weights_out, experts_out);
  std::vector<PlanBuilder::Items> inputs{{x, 0}};
  if (bias) {
    require_same_dtype(*bias, x);
    require_shape(*bias, {experts}, "a number for each expert");
  }
  const bool is_fixed = token_ids || table;
  if (is_fixed) {
    inputs.push_back({looked_up(builder, x, required(token_ids, "inputIdsOptional", "with a table"),
                                required(table, "tid2eidOptional", "with ids"), k),
                      0});
  } else if (bias) {
    inputs.push_back({*bias, {}});
  }
  std::vector<PlanBuilder::Items> outputs{{weights_out, 0}, {experts_out, 0}};
  if (scores_out && wants_scores) {
    require_same_shape(*scores_out, x);
    outputs.push_back({*scores_out, 0});
  } else if (scores_out) {
    add_nans(builder, *scores_out);
  }
  const bool is_sigmoid = norm_type == 1;
  builder.for_each_range(outputs, inputs, [=](PlanBuilder range, auto out, auto in) {
    const View scores = is_sigmoid ? range.map(kSigmoid, {in[0]}) : softmax(range, in[0]);
    const auto best = [&] {
      const View keys = in.size() > 1 ? range.map(kAdd, {scores, in[1]}) : scores;
      return top_k(range, groups.with_others_hidden(range, keys), k).positions;
    };
    const View chosen = is_fixed ? in[1] : best();
    View weights = at_experts(range, scores, chosen);
    if (is_sigmoid) {
      const View total = range.map(kAdd, {range.sum(weights), range.constant(eps)});
      weights = range.map(kDiv, {weights, total});
    }
    range.store(out[0], kMul, {weights, range.constant(factor)});
    range.store(out[1], chosen);
    if (out.size() > 2) range.store(out[2], scores);
  });
}

void plan_moe_gating_top_k_backward(PlanBuilder builder, const Tensor& scores, const Tensor& grad,
                                    const Tensor& chosen, int64_t norm_type, double factor,
                                    double eps, const Tensor& out) {
  if (norm_type != 1) refuse("normType is {}; it must be 1 (sigmoid)", norm_type);
  require_rank(scores, 2);
  require_rank(grad, 2);
  require_shape(grad, {scores.shape()[0], grad.shape()[1]}, "a row for each of xNorm's");
  require_same_shape(chosen, grad);
  require_same_dtype(out, grad);
  require_same_shape(out, scores);
  add_index_check(builder, chosen, scores.shape()[1]);
  builder.for_each_range(
      {{out, 0}}, {{scores, 0}, {grad, 0}, {chosen, 0}},
      [=](PlanBuilder range, auto outs, auto in) {
        const View picked = at_experts(range, in[0], in[2]);
        const View total = range.map(kAdd, {range.sum(picked), range.constant(eps)});
        const View mean = range.map(kDiv, {range.sum(range.map(kMul, {in[1], picked})), total});
        const View of_picked = range.map(kDiv, {range.map(kSub, {in[1], mean}), total});
        const Dims& shape = in[0].shape();
        const View of_scores =
            range.add_temporary(Scatter{1, math::Combine::kAdd}, DType::kF32, shape,
                                filled(0, shape, DType::kF32), in[2], of_picked);
        range.store(outs[0], kMul,
                    {range.map(kSigmoidBackward, {of_scores, in[0]}), range.constant(factor)});
      });
}

void plan_moe_gating_top_k_softmax_v2(PlanBuilder builder, const Tensor& x,
                                      const MaybeTensor& finished, int64_t k, int64_t renorm,
                                      bool wants_scores, const Tensor& weights_out,
                                      const Tensor& experts_out, const MaybeTensor& scores_out) {
  require_rank(x, 2, 3);
  require_between("renorm", renorm, 0, 1);
  const size_t last = x.rank() - 1;
  const int64_t experts = x.shape()[last];
  check_choice(x, k, experts, weights_out, experts_out);
  const size_t cut = longest_dim(x.shape(), last);
  std::vector<PlanBuilder::Items> inputs{{x, cut}};
  if (finished) {
    require_shape(*finished, x.layout.dimensions(0, last).shape, "a flag for each row of x");
    inputs.push_back({unsqueezed(*finished, last), cut});
  }
  std::vector<PlanBuilder::Items> outputs{{weights_out, cut}, {experts_out, cut}};
  if (const MaybeTensor out = if_wanted(builder, scores_out, wants_scores && renorm == 0)) {
    require_same_shape(*out, x);
    outputs.push_back({*out, cut});
  }
  builder.for_each_range(outputs, inputs, [=](PlanBuilder range, auto out, auto in) {
    const View scores = renorm == 0 ? softmax(range, in[0]) : in[0];
    const Sorted best = top_k(range, scores, k);
    range.store(out[0], renorm == 0 ? best.values : softmax(range, best.values));
    if (in.size() > 1) {
      range.in(DType::kI64).store(out[1], kWhere, {in[1], constant(experts), best.positions});
    } else {
      range.store(out[1], best.positions);
    }
    if (out.size() > 2) range.store(out[2], scores);
  });
}

void plan_moe_gating_top_k_softmax(PlanBuilder builder, const Tensor& x,
                                   const MaybeTensor& finished, int64_t k,
                                   const Tensor& weights_out, const Tensor& experts_out,
                                   const Tensor& rows_out) {
  plan_moe_gating_top_k_softmax_v2(builder, x, finished, k, 0, false, weights_out, experts_out,
                                   std::nullopt);
  require_same_shape(rows_out, weights_out);
  require_int32_count(rows_out.count(), rows_out.name);
  if (rows_out.count() == 0) return;
  builder.add(Iota{Scalar::of(int64_t{0}), Scalar::of(int64_t{1})},
              with_dim_moved(rows_out, rows_out.rank() - 1, 0));
}

}  // namespace foothill::ops
