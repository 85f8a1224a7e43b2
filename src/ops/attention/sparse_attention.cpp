// The two halves of DeepSeek's sparse attention: an indexer that chooses each query's keys, and
// attention over those.
#include <limits>

#include "math/formula_list.h"
#include "ops/attention/heads.h"
#include "ops/attention/packing.h"
#include "ops/attention/planners.h"

namespace foothill::ops {
namespace {

using Views = PlanBuilder::Views;

// A range's inputs, after those of the Selection.
enum Input : uint8_t { kQueries = 3, kKeys, kWeights, kIndices = kWeights, kValues, kKeyRope };

constexpr int64_t kAbsorbedRope = 2;
constexpr int64_t kLargestBlock = 128;
constexpr double kHiddenScore = -std::numeric_limits<double>::infinity();

// Writes the positions [queries, K] of the best keys, and their scores if there is a second output.
void choose_keys(PlanBuilder range, Views to, Views in, int64_t capacity, int64_t page_size) {
  const int64_t count = to[0].shape()[0];
  const auto [is_visible, rows] =
      Selection::find_rows(range, in, unsqueezed(range.arange({capacity}), 0, count), page_size);
  const View products =
      range.matmul(in[kQueries], matrices_transposed(rows_at(range, in[kKeys], rows)));
  const View sums =
      range.matmul(unsqueezed(in[kWeights], 1), range.map(Formula::kRelu, {products}));
  const View scores =
      range.map(Formula::kWhere, {is_visible, selected(sums, 1, 0), range.constant(kHiddenScore)});

  const int64_t wanted = to[0].shape()[1];
  const int64_t found = std::min(wanted, capacity);
  const View positions = range.empty(DType::kI64, {count, found});
  const View best = range.empty({count, found});
  range.add(Sort{/*descending=*/true}, positions, scores).set(Sort::kValues, best);
  // The visible keys are a sequence's first, and as many of the first places get them.
  const View none = constant(int64_t{-1});
  range.in(DType::kI64)
      .store(sliced(to[0], 1, 0, found), Formula::kWhere,
             {sliced(is_visible, 1, 0, found), positions, none});
  range.store(sliced(to[0], 1, found, wanted - found), none);
  if (to.size() == 1) return;
  range.store(sliced(to[1], 1, 0, found), best);
  range.store(sliced(to[1], 1, found, wanted - found), range.constant(kHiddenScore));
}

struct SparseSizes {
  double scale;
  int64_t block_size;
  int64_t page_size;
};

// Each query is a batch member of its own. The outputs are the result and the two statistics.
void attend_to_chosen(PlanBuilder range, Views to, Views in, SparseSizes sizes) {
  const PlanBuilder whole = range.in(DType::kI64);
  const int64_t count = to[0].shape()[0];
  const int64_t chosen = in[kIndices].shape()[1] * sizes.block_size;
  const View first =
      whole.map(Formula::kMul, {unsqueezed(in[kIndices], 2), constant(sizes.block_size)});
  const View positions = whole.map(Formula::kAdd, {first, whole.arange({sizes.block_size})});
  const Selection::Rows found =
      Selection::find_rows(range, in, whole.reshape(positions, {count, chosen}), sizes.page_size);
  const auto gathered = [&](Input input) { return column(rows_at(range, in[input], found.rows)); };
  const View keys = gathered(kKeys);
  const View values = gathered(kValues);
  const std::optional<View> tail =
      in.size() > kKeyRope ? std::optional(gathered(kKeyRope)) : std::nullopt;
  const View mask = range.empty(DType::kBool, {count, chosen});
  whole.store(mask, Formula::kEq, {found.is_visible, whole.constant(0)});
  range
      .add(Attention{{sizes.scale}}, unsqueezed(to[0], 2), unsqueezed(in[kQueries], 2), keys,
           values)
      .set(Attention::kMask, unsqueezed(column(mask), 1, to[0].shape()[1]))
      .set(Attention::kKeyTail, tail)
      .set(Attention::kRowMax, unsqueezed(unsqueezed(to[1], 2), 3))
      .set(Attention::kRowSum, unsqueezed(unsqueezed(to[2], 2), 3));
}

// Whether the rope parts are given.
bool check_sparse_inputs(const SelectionCall& call, const SparseAttentionCall& sparse) {
  if (sparse.block_size < 1 || sparse.block_size > kLargestBlock) {
    refuse("sparseBlockSize is {}; it must be in [1, {}]", sparse.block_size, kLargestBlock);
  }
  if (sparse.attention_mode != kAbsorbedRope) {
    refuse("attentionMode is {}; it must be 2", sparse.attention_mode);
  }
  require_like(sparse.value, call.key);
  require_rank(sparse.indices, call.query.rank());
  if (!are_both_given(sparse.query_rope, sparse.key_rope,
                      "queryRopeOptional and keyRopeOptional")) {
    return false;
  }
  const Tensor& rope = *sparse.query_rope;
  require_same_dtype(rope, call.query);
  require_same_dtype(*sparse.key_rope, call.query);
  require_rank(rope, call.query.rank());
  require_shape(rope, with_features(call.query.shape(), rope.shape().back()),
                "query's other sizes");
  require_shape(*sparse.key_rope, with_features(call.key.shape(), rope.shape().back()),
                "key's sizes with queryRopeOptional's head size");
  return true;
}

// [B, 1, S, N] or [1, T, N]
void check_statistic(const MaybeTensor& out, const char* name, const Tensor& query) {
  if (!out) refuse("{} is null or empty; returnSoftmaxLse needs it", name);
  const View heads = selected(query, query.rank() - 1, 0);
  require_shape(*out, unsqueezed(heads, heads.rank() - 2).shape(), "[B, 1, S, N] or [1, T, N]");
}

}  // namespace

void plan_lightning_indexer(PlanBuilder builder, const SelectionCall& call, const Tensor& weights,
                            int64_t wanted, bool returns_values, const Tensor& indices_out,
                            const MaybeTensor& values_out) {
  const Selection selection(call);
  const int64_t heads = call.query.shape()[call.query.rank() - 2];
  if (weights.dtype != DType::kF32) require_same_dtype(weights, call.query);
  require_shape(weights, selection.for_each_query({heads}), "one element for each query and head");
  if (wanted < 1) refuse("sparseCount is {}; it must be positive", wanted);
  require_shape(indices_out, selection.for_each_query({1, wanted}), "sparseCount for each query");
  if (returns_values) {
    if (!values_out) refuse("sparseValuesOutOptional is null or empty; returnValues needs it");
    require_same_dtype(*values_out, call.query);
    require_same_shape(*values_out, indices_out);
  }
  const int64_t count = selection.query_count();
  if (count == 0) return;

  std::vector<PlanBuilder::Items> inputs = selection.loop_inputs(builder);
  inputs.push_back({builder.reshape(call.query, {count, heads, call.key.shape().back()}), 0});
  inputs.push_back({Selection::key_rows(builder, call.key), {}});
  inputs.push_back({builder.reshape(weights, {count, heads}), 0});
  const auto body = [capacity = selection.capacity(), page_size = selection.page_size()](
                        PlanBuilder range, Views to, Views in) {
    choose_keys(range, to, in, capacity, page_size);
  };
  builder.write_reshaped(indices_out, {count, wanted}, [&](const View& indices) {
    if (!returns_values) return builder.for_each_range({{indices, 0}}, inputs, body);
    builder.write_reshaped(*values_out, {count, wanted}, [&](const View& values) {
      builder.for_each_range({{indices, 0}, {values, 0}}, inputs, body);
    });
  });
}

void plan_sparse_attention(PlanBuilder builder, const SelectionCall& call,
                           const SparseAttentionCall& sparse, const Tensor& out,
                           const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out) {
  const Selection selection(call);
  const bool has_rope = check_sparse_inputs(call, sparse);
  const int64_t blocks = sparse.indices.shape().back();
  require_shape(sparse.indices, selection.for_each_query({1, blocks}), "a row for each query");
  size_product(blocks, sparse.block_size, sparse.indices.name);
  require_like(out, call.query);
  if (sparse.returns_statistics) {
    check_statistic(row_max_out, "softmaxMaxOutOptional", call.query);
    check_statistic(row_sum_out, "softmaxSumOutOptional", call.query);
  }
  if (out.count() == 0) return;

  const int64_t count = selection.query_count();
  const int64_t heads = out.shape()[out.rank() - 2];
  const View queries =
      has_rope ? joined_features(builder, call.query, *sparse.query_rope) : View(call.query);
  std::vector<PlanBuilder::Items> inputs = selection.loop_inputs(builder);
  inputs.push_back({builder.reshape(queries, {count, heads, queries.shape().back()}), 0});
  inputs.push_back({Selection::key_rows(builder, call.key), {}});
  inputs.push_back({builder.reshape(sparse.indices, {count, blocks}), 0});
  inputs.push_back({Selection::key_rows(builder, sparse.value), {}});
  if (has_rope) inputs.push_back({Selection::key_rows(builder, *sparse.key_rope), {}});
  const View row_max = builder.empty({count, heads});
  const View row_sum = builder.empty({count, heads});
  const SparseSizes sizes{sparse.scale, sparse.block_size, selection.page_size()};
  builder.write_reshaped(out, {count, heads, out.shape().back()}, [&](const View& result) {
    builder.for_each_range(
        {{result, 0}, {row_max, 0}, {row_sum, 0}}, inputs,
        [sizes](PlanBuilder range, Views to, Views in) { attend_to_chosen(range, to, in, sizes); });
  });
  if (!sparse.returns_statistics) return;
  builder.store(*row_max_out, builder.reshape(row_max, row_max_out->shape()));
  builder.store(*row_sum_out, builder.reshape(row_sum, row_sum_out->shape()));
}

}  // namespace foothill::ops
