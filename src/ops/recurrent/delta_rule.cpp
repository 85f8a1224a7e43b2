// The gated delta rule (Yang, Kautz and Hatamizadeh, 2024), one token after another. Each of H key
// heads serves G value heads, and each of those has a state [V, K].
#include "ops/cache/stores.h"
#include "ops/common/indices.h"
#include "ops/common/token_indices.h"
#include "ops/recurrent/planners.h"

namespace foothill::ops {
namespace {

// The loop's operands, which have rank 5 and broadcast to [T, H, G, V, K], but for these: the
// query and the key are [T, H, 1, K], the first state's number is [T], and the states are all.
enum Input : uint8_t { kQuery, kKey, kValue, kBeta, kDecay, kPosition, kFirstState, kStates };
enum Output : uint8_t { kResult, kHistory, kCarried };

// state @ vector, as [1, H, G, V, 1].
View read_out(PlanBuilder builder, const View& state, const View& vector) {
  const Dims& shape = state.shape();
  const View rows = builder.reshape(state, {1, shape[1], shape[2] * shape[3], shape[4]});
  return builder.reshape(builder.matmul(vector, matrices_transposed(rows)),
                         {1, shape[1], shape[2], shape[3], 1});
}

void add_token(PlanBuilder builder, PlanBuilder::Views outputs, PlanBuilder::Views inputs) {
  const View& state = outputs[kCarried];
  const View first = builder.add_temporary(GatherSlices{0}, inputs[kStates].dtype, state.shape(),
                                           inputs[kStates], inputs[kFirstState]);
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value previous = fusion.map(
        Formula::kWhere, {fusion.load(inputs[kPosition]), fusion.load(state), fusion.load(first)});
    fusion.store(state, fusion.map(Formula::kMul, {previous, fusion.load(inputs[kDecay])}));
  });
  const View delta =
      builder.map(Formula::kScaledDeviation,
                  {inputs[kValue], read_out(builder, state, inputs[kKey]), inputs[kBeta]}, {1});
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value updated = fusion.map(
        Formula::kAffine,
        {fusion.load(delta), fusion.load(unsqueezed(inputs[kKey], 2)), fusion.load(state)});
    fusion.store(state, updated);
    fusion.store(outputs[kHistory], updated);
  });
  builder.store(outputs[kResult], read_out(builder, state, inputs[kQuery]));
}

// For each token, the token whose state its sequence starts from: the last accepted one. A number
// of accepted tokens that is outside the sequence gives -1, which then faults.
View starting_tokens(PlanBuilder builder, const TokenPlaces& places, const View& lengths,
                     const MaybeTensor& accepted) {
  const View token = builder.arange(places.position.shape());
  View start = builder.map(Formula::kSub, {token, places.position});
  if (accepted) {
    const View one = builder.constant(1);
    const View count = places.per_token(builder, *accepted);
    const View valid =
        builder.map(Formula::kClampBetween, {count, one, places.per_token(builder, lengths)});
    const View last = builder.map(Formula::kAdd, {start, builder.map(Formula::kSub, {count, one})});
    start = builder.map(Formula::kWhere,
                        {builder.map(Formula::kEq, {count, valid}), last, builder.constant(-1)});
  }
  return builder.map(Formula::kWhere, {places.is_used, start, token});
}

View given_or(const MaybeTensor& tensor, int64_t otherwise, const Dims& shape) {
  if (tensor) return *tensor;
  return filled(otherwise, shape, DType::kF32);
}

// exp(gate + key_gate), as [T, heads, 1, K or 1].
View decay_of(PlanBuilder builder, const MaybeTensor& gate, const MaybeTensor& key_gate,
              const Dims& heads) {
  View sum = unsqueezed(given_or(gate, 0, heads), 2);
  if (key_gate) sum = builder.map(Formula::kAdd, {*key_gate, sum});
  return unsqueezed(builder.map(Formula::kExp, {sum}), 2);
}

void check_heads(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& state) {
  require_rank(query, 3);
  require_rank(value, 3);
  require_rank(state, 4);
  require_same_shape(key, query);
  const Dims& sizes = value.shape();
  if (sizes[0] != query.shape()[0] || query.shape()[1] == 0 || sizes[1] % query.shape()[1] != 0) {
    refuse("value has shape {}; it must have the tokens of query, {}, and a multiple of its heads",
           to_string(sizes), to_string(query.shape()));
  }
  require_shape(state, {std::max(state.shape()[0], sizes[0]), sizes[1], sizes[2], query.shape()[2]},
                "at least as many states as tokens, with value's heads and both head sizes");
}

}  // namespace

void plan_gated_delta_rule(PlanBuilder builder, const Tensor& query, const Tensor& key,
                           const Tensor& value, const MaybeTensor& beta, const Tensor& state,
                           const Tensor& lengths, const Tensor& state_indices,
                           const MaybeTensor& gate, const MaybeTensor& key_gate,
                           const MaybeTensor& accepted, float scale, const Tensor& out) {
  check_heads(query, key, value, state);
  require_same_shape(out, value);
  const int64_t tokens = value.shape()[0];
  const Dims heads{tokens, value.shape()[1]};
  if (beta) require_shape(*beta, heads, "value's tokens and heads");
  if (gate) require_shape(*gate, heads, "value's tokens and heads");
  if (key_gate) {
    require_shape(*key_gate, {tokens, heads[1], key.shape()[2]}, "value's heads and key's size");
  }
  require_rank(lengths, 1);
  if (accepted) require_same_shape(*accepted, lengths);
  require_shape(state_indices, {tokens}, "a state for each token");
  if (tokens > 0 && lengths.count() == 0) {
    refuse("actualSeqLengths is empty; it must have the sequences of the {} tokens", tokens);
  }
  add_range_check(builder, state_indices, {state.shape()[0]}, NegativeIndex::kFaults);
  if (out.count() == 0) return;

  const PlanBuilder integers = builder.in(DType::kI64);
  const TokenPlaces places = TokenPlaces::of(integers, lengths, tokens);
  const View first_states =
      builder.add_temporary(GatherSlices{0}, state_indices.dtype, {tokens}, state_indices,
                            starting_tokens(integers, places, lengths, accepted));
  const auto grouped = [&](const View& view) {
    return split(view, 1, key.shape()[1], heads[1] / key.shape()[1]);
  };
  const View values = grouped(unsqueezed(value, 3));
  const View states = grouped(state);
  const View results = builder.empty(values.shape());
  const View history = builder.empty(state.dtype, with_sizes_at(states.shape(), 0, {tokens}));
  const View betas = given_or(beta, 1, heads);
  builder.for_each_in_order(
      {{results, 0}, {history, 0}, {builder.empty(with_sizes_at(states.shape(), 0, {1})), {}}},
      {{unsqueezed(query, 2), 0},
       {unsqueezed(key, 2), 0},
       {values, 0},
       {grouped(unsqueezed(unsqueezed(betas, 2), 2)), 0},
       {grouped(decay_of(builder, gate, key_gate, heads)), 0},
       {broadcast_along(places.position, history.shape()), 0},
       {first_states, 0},
       {states, {}}},
      add_token);

  const View targets =
      integers.map(Formula::kWhere, {places.is_used, state_indices, integers.constant(-1)});
  add_row_store(builder, states, unsqueezed(targets, 1), history);
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value scaled =
        fusion.map(Formula::kMul, {fusion.load(results), fusion.load(builder.constant(scale))});
    const Fusion::Value is_used = fusion.load(broadcast_along(places.is_used, results.shape()));
    fusion.store(grouped(unsqueezed(out, 3)),
                 fusion.map(Formula::kWhere, {is_used, scaled, fusion.load(builder.constant(0))}));
  });
}

}  // namespace foothill::ops
