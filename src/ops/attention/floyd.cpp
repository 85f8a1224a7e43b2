// Attention over pairs: the query of (i, k) meets, for each j, the keys of (i, j) and of (j, k).
// The scores are [B, H, I, K, J], so only a range of I or of K has them at a time.
#include <limits>

#include "math/formula_list.h"
#include "ops/attention/heads.h"
#include "ops/attention/planners.h"

namespace foothill::ops {
namespace {

using Views = PlanBuilder::Views;
using Items = std::vector<PlanBuilder::Items>;

constexpr size_t kRowDim = 2;

// A range's inputs. Keys and values are [B, H, rows or columns, J, D].
enum Input : uint8_t {
  kRowKeys,
  kRowValues,
  kColumnKeys,
  kColumnValues,
  kQueries,
  kMask,
  kGradOutput,
  kOutput,
  kRowMax,
  kRowSum,
};

View swapped(const View& view) { return transposed(view, 2, 3); }

std::vector<View> checked_inputs(const FloydCall& call) {
  const Tensor& query = call.query;
  require_rank(query, 5);
  require_rank(call.key_ij, 5);
  const Dims& shape = query.shape();
  const int64_t middle = call.key_ij.shape()[3];
  if (middle == 0) {
    refuse("{} has shape {}; its fourth size must be positive", call.key_ij.name,
           to_string(call.key_ij.shape()));
  }
  require_same_dtype(call.key_ij, query);
  require_same_dtype(call.key_jk, query);
  require_shape(call.key_ij, {shape[0], shape[1], shape[2], middle, shape[4]}, "[B, H, I, J, D]");
  require_shape(call.key_jk, {shape[0], shape[1], middle, shape[3], shape[4]}, "[B, H, J, K, D]");
  require_like(call.value_ij, call.key_ij);
  require_like(call.value_jk, call.key_jk);
  const Dims scores = with_features(shape, middle);
  if (exceeds_span(scores)) {
    refuse("{} has shape {}; with {} keys for each, that gives more than 2^56 scores", query.name,
           to_string(shape), middle);
  }
  const View mask = call.mask ? broadcast_input(*call.mask, scores, "the scores' shape")
                              : filled(0, scores, DType::kBool);
  return {call.key_ij, call.value_ij, swapped(call.key_jk), swapped(call.value_jk), query, mask};
}

Items by_rows(const std::vector<View>& inputs) {
  Items items;
  for (size_t i = 0; i < inputs.size(); ++i) {
    items.push_back({inputs[i], kRowDim});
    if (i == kColumnKeys || i == kColumnValues) items.back().dim.reset();
  }
  return items;
}

// out = each pair's vector times its row's matrix, plus the same times its column's.
void store_products(PlanBuilder builder, const View& out, const View& vectors, const View& of_rows,
                    const View& of_columns) {
  builder.store(
      out, Formula::kAdd,
      {builder.matmul(vectors, of_rows), swapped(builder.matmul(swapped(vectors), of_columns))});
}

View dot_products(PlanBuilder builder, const View& vectors, const View& of_rows,
                  const View& of_columns) {
  View out = builder.empty(with_features(vectors.shape(), of_rows.shape()[3]));
  store_products(builder, out, vectors, matrices_transposed(of_rows),
                 matrices_transposed(of_columns));
  return out;
}

View scores_of(PlanBuilder builder, Views in, double scale) {
  const View products = dot_products(builder, in[kQueries], in[kRowKeys], in[kColumnKeys]);
  const View scaled = builder.map(Formula::kMul, {products, builder.constant(scale)});
  return builder.map(Formula::kMaskedFill, {scaled, in[kMask]},
                     {-std::numeric_limits<double>::infinity()});
}

View exponentials(PlanBuilder builder, const View& scores, const View& row_max) {
  return builder.map(Formula::kExp, {builder.map(Formula::kSub, {scores, row_max})});
}

// A row's sum is at least 1, unless it sees no key.
View normalised(PlanBuilder builder, const View& terms, const View& row_sum) {
  return builder.map(Formula::kDiv, {terms, builder.map(Formula::kClampMin, {row_sum}, {1})});
}

// The gradients of the rows' keys and values, and that of the queries if there is a third output.
void add_row_gradients(PlanBuilder builder, const std::vector<View>& inputs, const Items& outputs,
                       double scale) {
  builder.for_each_range(outputs, by_rows(inputs), [scale](PlanBuilder range, Views to, Views in) {
    const View weights = normalised(
        range, exponentials(range, scores_of(range, in, scale), in[kRowMax]), in[kRowSum]);
    const View mean = range.sum(range.map(Formula::kMul, {in[kGradOutput], in[kOutput]}));
    const View grad_weights =
        dot_products(range, in[kGradOutput], in[kRowValues], in[kColumnValues]);
    const View grad_scores =
        range.map(Formula::kScaledDeviation, {grad_weights, mean, weights}, {scale});
    range.store(to[0], range.matmul(matrices_transposed(grad_scores), in[kQueries]));
    range.store(to[1], range.matmul(matrices_transposed(weights), in[kGradOutput]));
    if (to.size() > 2) store_products(range, to[2], grad_scores, in[kRowKeys], in[kColumnKeys]);
  });
}

void require_statistic(const Tensor& statistic, const Tensor& query) {
  require_shape(statistic, with_features(query.shape(), kStatisticCopies), "[B, H, I, K, 8]");
}

}  // namespace

void plan_floyd_attention(PlanBuilder builder, const FloydCall& call, const Tensor& row_max_out,
                          const Tensor& row_sum_out, const Tensor& out) {
  const std::vector<View> inputs = checked_inputs(call);
  require_statistic(row_max_out, call.query);
  require_statistic(row_sum_out, call.query);
  require_like(out, call.query);
  builder.for_each_range(
      {{row_max_out, kRowDim}, {row_sum_out, kRowDim}, {out, kRowDim}}, by_rows(inputs),
      [scale = call.scale](PlanBuilder range, Views to, Views in) {
        const View scores = scores_of(range, in, scale);
        const View row_max =
            range.map(Formula::kClampMin, {range.reduce(Reduce::Kind::kMax, scores)},
                      {std::numeric_limits<float>::lowest()});
        const View terms = exponentials(range, scores, row_max);
        const View row_sum = range.sum(terms);
        store_products(range, to[2], normalised(range, terms, row_sum), in[kRowValues],
                       in[kColumnValues]);
        range.store(to[0], row_max);
        range.store(to[1], row_sum);
      });
}

void plan_floyd_attention_backward(PlanBuilder builder, const FloydCall& call,
                                   const Tensor& grad_output, const FlashResults& results,
                                   const FloydGradients& gradients) {
  std::vector<View> inputs = checked_inputs(call);
  require_like(grad_output, call.query);
  require_like(results.output, call.query);
  require_statistic(results.row_max, call.query);
  require_statistic(results.row_sum, call.query);
  require_like(gradients.query, call.query);
  require_like(gradients.key_ij, call.key_ij);
  require_like(gradients.value_ij, call.value_ij);
  require_like(gradients.key_jk, call.key_jk);
  require_like(gradients.value_jk, call.value_jk);
  inputs.insert(inputs.end(), {grad_output, results.output, sliced(results.row_max, 4, 0, 1),
                               sliced(results.row_sum, 4, 0, 1)});
  add_row_gradients(
      builder, inputs,
      {{gradients.key_ij, kRowDim}, {gradients.value_ij, kRowDim}, {gradients.query, kRowDim}},
      call.scale);
  // Rows and columns are alike, so a second pass with the two exchanged gives the rest.
  std::swap(inputs[kRowKeys], inputs[kColumnKeys]);
  std::swap(inputs[kRowValues], inputs[kColumnValues]);
  for (View& each : std::span(inputs).subspan(kQueries)) each = swapped(each);
  add_row_gradients(builder, inputs,
                    {{swapped(gradients.key_jk), kRowDim}, {swapped(gradients.value_jk), kRowDim}},
                    call.scale);
}

}  // namespace foothill::ops
