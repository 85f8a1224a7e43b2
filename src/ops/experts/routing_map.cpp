// The permutations whose routing is a map [T, E] of flags. Without dropAndPad, each token has K
// flags, and the indices give each pair's row. With it, each expert has the same number of rows,
// and the indices give each row's token.
#include "ops/common/indices.h"
#include "ops/experts/links.h"
#include "ops/experts/planners.h"
#include "ops/experts/rules.h"

namespace foothill::ops {

using namespace experts;
using enum Formula;

namespace {

// How many of `count` rows each of the tokens or experts has.
int64_t equal_share(int64_t count, int64_t owners, const char* argument, const char* owner) {
  if (owners == 0 ? count != 0 : count % owners != 0) {
    refuse("{} has {} elements; there must be the same number for each of the {} {}", argument,
           count, owners, owner);
  }
  return owners == 0 ? 0 : count / owners;
}

View flags_of(PlanBuilder builder, const View& map) { return builder.cast(map, DType::kBool); }

// The expert of each pair. A token that has not exactly k flags is a fault.
View flagged_experts(PlanBuilder builder, const Tensor& map, int64_t k) {
  builder = builder.in(DType::kI64);
  if (k > map.shape()[1]) {
    refuse("{} has shape {}; it must have at least {} columns, one for each row of a token",
           map.name, to_string(map.shape()), k);
  }
  if (map.count() == 0) return builder.empty({0});
  const View flags = flags_of(builder, map);
  add_index_check(builder, builder.map(kSub, {selected(builder.sum(flags), 1, 0), constant(k)}), 1);
  return builder.flatten(top_k(builder, flags, k).positions);
}

// Links from the permuted rows to their tokens.
struct MapLinks : Links {
  int64_t tokens;
  bool pads;

  // Each link's row-major position in the map.
  View cells(PlanBuilder builder, const MaybeTensor& map, int64_t experts) const {
    builder = builder.in(DType::kI64);
    const int64_t count = from.count();
    View expert;
    if (pads) {
      const int64_t capacity = equal_share(count, experts, "the index", "experts");
      expert = builder.map(kTruncDiv, {from, constant(capacity)});
    } else {
      const Tensor& flags = required(map, "routingMapOptional", "with probs and no dropAndPad");
      require_shape(flags, {tokens, experts}, "a flag for each token and expert");
      expert = flagged_experts(builder, flags, tokens == 0 ? 0 : count / tokens);
    }
    return builder.map(kAdd, {expert, builder.map(kMul, {to, constant(experts)})});
  }
};

MapLinks links_of(PlanBuilder builder, const Tensor& indices, int64_t tokens, bool pads) {
  require_rank(indices, 1);
  const int64_t count = indices.count();
  require_int32_count(count, indices.name);
  add_index_check(builder, indices, pads ? tokens : count);
  if (pads) return {{builder.arange({count}), indices}, tokens, pads};
  const int64_t k = equal_share(count, tokens, indices.name, "tokens");
  return {{indices, quotients(builder, count, k)}, tokens, pads};
}

View at_cells(PlanBuilder builder, const View& probs, const View& cells) {
  return builder.add_temporary(Gather{}, probs.dtype, cells.shape(), probs, cells);
}

// out's element at each link's cell gains values[from].
void add_cell_sums(PlanBuilder builder, const View& out, const View& values, const Links& links) {
  builder.write_reshaped(out, {out.count(), 1}, [&](const View& column) {
    add_linked_sums(builder, column, unsqueezed(values, 1), links);
  });
}

// Returns the number of experts.
int64_t check_probs(const Tensor& probs, int64_t tokens) {
  require_rank(probs, 2);
  require_shape(probs, {tokens, probs.shape()[1]}, "a row for each token");
  return probs.shape()[1];
}

}  // namespace

void plan_moe_permute_by_map(PlanBuilder builder, const Tensor& tokens, const Tensor& map,
                             const MaybeTensor& probs, int64_t wanted, bool pads, const Tensor& out,
                             const MaybeTensor& probs_out, const Tensor& indices_out) {
  builder = builder.in(DType::kI64);
  require_rank(tokens, 2);
  const int64_t experts = check_probs(map, tokens.shape()[0]);
  require_between("numOutTokens", wanted, 0, map.count());
  const int64_t owners = map.shape()[pads ? 1 : 0];
  const int64_t share = owners == 0 ? 0 : wanted / owners;
  const int64_t count = share * owners;
  require_int32_count(count, "numOutTokens");
  require_same_dtype(out, tokens);
  require_shape(out, {count, tokens.shape()[1]}, "numOutTokens rows, rounded down to equal shares");
  require_shape(indices_out, {count}, "a number for each permuted row");
  if (probs) require_same_shape(*probs, map);
  const MaybeTensor chosen_probs = if_wanted(builder, probs_out, probs.has_value());
  if (chosen_probs) {
    require_same_dtype(*chosen_probs, probs.value());
    require_same_shape(*chosen_probs, indices_out);
  }
  if (count == 0) return;

  View token;
  View expert;
  if (pads) {
    const View flags = transposed(flags_of(builder, map), 0, 1);
    token = builder.flatten(top_k(builder, flags, share).positions);
    expert = quotients(builder, count, share);
    builder.store(indices_out, token);
  } else {
    const Sorted pairs = sorted(builder, flagged_experts(builder, map, share));
    token = builder.map(kTruncDiv, {pairs.positions, constant(share)});
    expert = pairs.values;
    builder.store(indices_out, inverse(builder, pairs.positions));
  }
  builder.add(GatherSlices{0}, out, tokens, token);
  if (!chosen_probs) return;
  const View cells = builder.map(kAdd, {expert, builder.map(kMul, {token, constant(experts)})});
  builder.store(*chosen_probs, at_cells(builder, probs.value(), cells));
}

void plan_moe_permute_by_map_grad(PlanBuilder builder, const Tensor& grad,
                                  const MaybeTensor& probs_grad, const Tensor& indices,
                                  const MaybeTensor& map, int64_t experts, int64_t tokens,
                                  bool pads, const Tensor& out, const MaybeTensor& probs_grad_out) {
  require_rank(grad, 2);
  require_shape(indices, {grad.shape()[0]}, "a number for each permuted row");
  require_same_dtype(out, grad);
  require_shape(out, {tokens, grad.shape()[1]}, "tokensNum rows like the gradient's");
  const MapLinks links = links_of(builder, indices, tokens, pads);
  add_linked_sums(builder, out, grad, links);
  if (probs_grad) require_same_shape(*probs_grad, indices);
  if (const MaybeTensor sums = if_wanted(builder, probs_grad_out, probs_grad.has_value())) {
    require_same_dtype(*sums, probs_grad.value());
    require_shape(*sums, {tokens, experts}, "tokensNum rows of expertsNum numbers");
    add_cell_sums(builder, *sums, probs_grad.value(),
                  {links.from, links.cells(builder, map, experts)});
  }
}

void plan_moe_unpermute_by_map(PlanBuilder builder, const Tensor& rows, const Tensor& indices,
                               const MaybeTensor& map, const MaybeTensor& probs, bool pads,
                               const Dims& shape, const Tensor& out, const Tensor& rows_out,
                               const Tensor& tokens_out, const MaybeTensor& probs_out) {
  require_rank(rows, 2);
  require_shape(indices, {rows.shape()[0]}, "a number for each permuted row");
  if (shape.size() != 2 || shape[1] != rows.shape()[1]) {
    refuse("restoreShape is {}; it must be the number of tokens and their length, {}",
           to_string(shape), rows.shape()[1]);
  }
  require_same_dtype(out, rows);
  require_shape(out, shape, "restoreShape");
  require_same_shape(rows_out, indices);
  require_same_shape(tokens_out, indices);
  MapLinks links = links_of(builder, indices, shape[0], pads);
  if (probs) {
    links.factors =
        at_cells(builder, *probs, links.cells(builder, map, check_probs(*probs, shape[0])));
  }
  add_linked_sums(builder, out, rows, links);
  const Sorted by_token = sorted(builder, links.to);
  builder.store(rows_out, gathered(builder, links.from, by_token.positions));
  builder.store(tokens_out, by_token.values);
  if (const MaybeTensor factors = if_wanted(builder, probs_out, probs.has_value())) {
    require_same_dtype(*factors, probs.value());
    require_same_shape(*factors, indices);
    builder.store(*factors, links.factors.value());
  }
}

void plan_moe_unpermute_by_map_grad(PlanBuilder builder, const Tensor& grad,
                                    const Tensor& row_index, const Tensor& token_index,
                                    const MaybeTensor& map, const MaybeTensor& rows,
                                    const MaybeTensor& probs, bool pads, const Dims& shape,
                                    const Tensor& rows_grad_out,
                                    const MaybeTensor& probs_grad_out) {
  require_rank(grad, 2);
  require_shape(grad, shape, "restoreShape");
  require_same_shape(token_index, row_index);
  const int64_t count = row_index.count();
  MapLinks links = links_of(builder, pads ? token_index : row_index, shape[0], pads);
  if (pads) {
    add_index_check(builder, row_index, count);
    links.from = row_index;
  }
  require_same_dtype(rows_grad_out, grad);
  require_shape(rows_grad_out, {count, shape[1]}, "a row for each index");
  if (rows) require_like(*rows, rows_grad_out);
  const MaybeTensor sums = if_wanted(builder, probs_grad_out, probs.has_value());
  if (probs) {
    const View cells = links.cells(builder, map, check_probs(*probs, shape[0]));
    links.factors = at_cells(builder, *probs, cells);
    if (sums) {
      require_same_shape(*sums, *probs);
      const View dots =
          linked_dots(builder, required(rows, "permutedTokensOptional", "with probs"), grad, links);
      add_cell_sums(builder, *sums, dots, {builder.arange({count}), cells});
    }
  }
  add_linked_sums(builder, rows_grad_out, grad, links.reversed());
}

}  // namespace foothill::ops
