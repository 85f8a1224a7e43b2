// MoeTokenPermute and MoeTokenUnpermute, their gradients, and MoeFinalizeRouting.
#include "ops/common/indices.h"
#include "ops/experts/links.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

// From the permuted rows to their tokens. A permutation that was cut short still numbers all pairs,
// so an index from `rows` up to the number of pairs is dropped, and is no fault.
Links links_to_tokens(PlanBuilder builder, const Tensor& indices, int64_t rows, int64_t k,
                      const MaybeTensor& probs) {
  add_upper_check(builder, indices, std::max(rows, indices.count()));
  Links links{dropped_from(builder, indices, rows), quotients(builder, indices.count(), k)};
  if (probs) links.factors = builder.flatten(*probs);
  return links;
}

// [T, K] for an index of pairs. `k` counts only without weights.
Dims pairs_shape(const Tensor& indices, const MaybeTensor& weights, int64_t k = 1,
                 const char* k_name = "k") {
  require_rank(indices, 1);
  if (!weights) {
    if (k < 1 || indices.count() % k != 0) {
      refuse("{} is {}; it must divide the length of {}, {}", k_name, k, indices.name,
             indices.count());
    }
    return {indices.count() / k, k};
  }
  require_rank(*weights, 2);
  require_shape(indices, {weights->count()}, "an index for each weight");
  return weights->shape();
}

// Each token's weighted sum of rows. The index and the weights are [T, K].
View token_sums(PlanBuilder builder, const View& source, const View& index, const View& weights) {
  View sums = builder.empty({index.shape()[0], source.shape()[1]});
  add_linked_sums(builder, sums, source,
                  {builder.flatten(index), quotients(builder, index.count(), index.shape()[1]),
                   builder.flatten(weights)});
  return sums;
}

}  // namespace

void plan_moe_token_permute(PlanBuilder builder, const Tensor& tokens, const Tensor& indices,
                            int64_t kept, const Tensor& out, const Tensor& rows_out) {
  require_rank(tokens, 2);
  require_rank(indices, 1, 2);
  require_shape(indices, with_sizes_at(indices.shape(), 0, {tokens.shape()[0]}),
                "a row for each token");
  const int64_t pairs = indices.count();
  require_int32_count(pairs, indices.name);
  const int64_t count = kept > 0 ? std::min(kept, pairs) : std::max<int64_t>(pairs + kept, 0);
  require_same_dtype(out, tokens);
  require_shape(out, {count, tokens.shape()[1]}, "a token for each index that is kept");
  require_shape(rows_out, {pairs}, "a number for each index");
  const View order = sorted(builder, builder.flatten(indices)).positions;
  const int64_t k = indices.rank() == 2 ? indices.shape()[1] : 1;
  builder.add(GatherSlices{0}, out, tokens,
              builder.in(DType::kI64).map(kTruncDiv, {sliced(order, 0, 0, count), constant(k)}));
  builder.store(rows_out, inverse(builder, order));
}

void plan_moe_token_permute_grad(PlanBuilder builder, const Tensor& grad, const Tensor& indices,
                                 int64_t k, const Tensor& out) {
  require_rank(grad, 2);
  const Dims pairs = pairs_shape(indices, std::nullopt, k, "numTopk");
  require_same_dtype(out, grad);
  require_shape(out, {pairs[0], grad.shape()[1]}, "a row for each token");
  add_linked_sums(builder, out, grad,
                  links_to_tokens(builder, indices, grad.shape()[0], k, std::nullopt));
}

void plan_moe_token_unpermute(PlanBuilder builder, const Tensor& rows, const Tensor& indices,
                              const MaybeTensor& probs, const Tensor& out) {
  require_rank(rows, 2);
  const Dims pairs = pairs_shape(indices, probs);
  require_same_dtype(out, rows);
  require_shape(out, {pairs[0], rows.shape()[1]}, "a row for each token");
  add_linked_sums(builder, out, rows,
                  links_to_tokens(builder, indices, rows.shape()[0], pairs[1], probs));
}

void plan_moe_token_unpermute_grad(PlanBuilder builder, const MaybeTensor& rows, const Tensor& grad,
                                   const Tensor& indices, const MaybeTensor& probs,
                                   const Tensor& rows_grad_out, const MaybeTensor& probs_grad_out) {
  require_rank(grad, 2);
  require_rank(rows_grad_out, 2);
  const Dims pairs = pairs_shape(indices, probs);
  require_shape(grad, {pairs[0], grad.shape()[1]}, "a row for each token");
  require_same_dtype(rows_grad_out, grad);
  if (rows) require_like(rows_grad_out, *rows);
  const int64_t count = rows_grad_out.shape()[0];
  require_shape(rows_grad_out, {count, grad.shape()[1]}, "rows as long as the gradient's");
  const Links links = links_to_tokens(builder, indices, count, pairs[1], probs);
  add_linked_sums(builder, rows_grad_out, grad, links.reversed());
  if (const MaybeTensor out = if_wanted(builder, probs_grad_out, probs.has_value())) {
    require_like(*out, probs.value());
    const View dots =
        linked_dots(builder, required(rows, "permutedTokensOptional", "with probs"), grad, links);
    builder.store(*out, builder.reshape(dots, pairs));
  }
}

void plan_moe_finalize_routing(PlanBuilder builder, const Tensor& expanded, const Tensor& row_index,
                               const MaybeTensor& skip1, const MaybeTensor& skip2,
                               const MaybeTensor& bias, const MaybeTensor& scales,
                               const MaybeTensor& expert_index, int64_t mode, int64_t k,
                               const Tensor& out) {
  require_between("dropPadMode", mode, 0, 3);
  require_rank(expanded, 2, 3);
  const Dims pairs = pairs_shape(row_index, scales, k);
  const int64_t width = expanded.shape().back();
  require_same_dtype(out, expanded);
  require_shape(out, {pairs[0], width}, "a row for each token");
  const int64_t count =
      checked_count(expanded.layout.dimensions(0, expanded.rank() - 1).shape, expanded.name);
  add_upper_check(builder, row_index, count);
  const bool is_by_column = mode < 2;
  const View index = is_by_column ? transposed(split(row_index, 0, pairs[1], pairs[0]), 0, 1)
                                  : split(row_index, 0, pairs[0], pairs[1]);
  std::vector<PlanBuilder::Items> inputs{
      {builder.reshape(expanded, {count, width}), {}},
      {index, 0},
      {scales ? View(*scales) : filled(1, pairs, DType::kF32), 0}};
  if (bias) {
    require_same_dtype(*bias, expanded);
    require_rank(*bias, 2);
    require_shape(*bias, {bias->shape()[0], width}, "rows as long as expandedX's");
    const Tensor& experts = required(expert_index, "expertIdxOptional", "with a bias");
    require_shape(experts, pairs, "K experts for each token");
    add_index_check(builder, experts, bias->shape()[0]);
    inputs.insert(inputs.end(), {{*bias, {}}, {experts, 0}});
  }
  const size_t first_skip = inputs.size();
  for (const MaybeTensor& skip : {skip1, skip2}) {
    if (!skip) continue;
    require_like(*skip, out);
    inputs.push_back({*skip, 0});
  }
  builder.for_each_range({{out, 0}}, inputs,
                         [first_skip, has_bias = bias.has_value()](auto range, auto outs, auto in) {
                           range.fuse([&](Fusion& fusion) {
                             Fusion::Value total =
                                 fusion.load(token_sums(range, in[0], in[1], in[2]));
                             const auto add = [&](const View& term) {
                               total = fusion.map(kAdd, {total, fusion.load(term)});
                             };
                             if (has_bias) add(token_sums(range, in[3], in[4], in[2]));
                             for (const View& skip : in.subspan(first_skip)) add(skip);
                             fusion.store(outs[0], total);
                           });
                         });
}

}  // namespace foothill::ops
