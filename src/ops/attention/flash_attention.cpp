// The steps of attention for training: the softmax's statistics, and the gradients.
#include "math/formula_list.h"
#include "ops/attention/flash_batch.h"
#include "ops/attention/packing.h"
#include "ops/common/modes.h"
#include "ops/common/saved.h"

namespace foothill::ops {
namespace {

constexpr const char* kLikeOutput = "query's sizes with value's head size";

// Moves a statistic between the primitive, which has [B, N, S, 1], and the caller.
class Statistics {
 public:
  Statistics(PlanBuilder builder, const FlashCall& call, const FlashBatch& batch)
      : builder_(builder),
        batch_(batch),
        order_(is_packed(batch.order) ? HeadLayout::kTND : HeadLayout::kBNSD),
        is_by_sequence_(is_packed(batch.order) && call.statistics_layout.empty()) {
    const std::string_view name = call.statistics_layout;
    if (name.empty() || name == "same_as_input" || name == "TND") return;
    refuse(R"(softmaxLayout is "{:.32}"; it must be "" or "same_as_input")", name);
  }

  // For the primitive to write.
  View empty() const { return in_bnsd(builder_.empty(shape(1))); }

  void store(const MaybeTensor& out, const View& statistic) const {
    if (!out) return;
    require_shape(*out, shape(kStatisticCopies), "8 elements for each query and head");
    if (!is_by_sequence_) return builder_.store(in_bnsd(*out), statistic);
    const View flat = builder_.flatten(transposed(statistic, 1, 2));
    const View moved = builder_.add_temporary(Scatter{0, math::Combine::kReplace}, DType::kF32,
                                              flat.shape(), filled(0, flat.shape(), DType::kF32),
                                              builder_.flatten(places()), flat);
    builder_.store(*out, builder_.reshape(moved, shape(1)));
  }

  View read(const Tensor& given) const {
    const View copies =
        broadcast_input(given, shape(kStatisticCopies), "8 elements for each query and head");
    const View first = sliced(copies, copies.rank() - 1, 0, 1);
    if (!is_by_sequence_) return in_bnsd(first);
    return in_bnsd(
        builder_.add_temporary(Gather{}, DType::kF32, shape(1), first, unsqueezed(places(), 2)));
  }

 private:
  Dims shape(int64_t copies) const {
    return shape_in(order_, with_features(batch_.queries.shape(), copies));
  }
  View in_bnsd(const View& view) const { return as_bnsd(view, order_, batch_.scores[1]); }

  // i64 [T, N]: the row-major place of each query's statistic, when each sequence's are [N, S].
  // The rows after the last sequence count as one more.
  View places() const {
    const int64_t heads = batch_.scores[1];
    const int64_t count = batch_.queries.shape()[2];
    std::vector<int64_t> borders{0};
    for (const auto& each : *batch_.form.sequences) borders.push_back(each.queries.end);
    borders.push_back(count);
    const PlanBuilder builder = builder_.in(DType::kI64);
    const View starts = builder.literal(borders);
    const View ends = sliced(starts, 0, 1, starts.count() - 1);
    const View rows = builder.arange({count});
    const View numbers = sequence_of_each(builder, ends, rows);
    const View start = rows_at(builder, starts, numbers);
    const View length = builder.map(Formula::kSub, {rows_at(builder, ends, numbers), start});
    const View in_first_head =
        builder.map(Formula::kAddScaled, {rows, start}, {static_cast<double>(heads - 1)});
    return builder.map(Formula::kAddcmul,
                       {column(in_first_head), column(length), builder.arange({heads})}, {1});
  }

  PlanBuilder builder_;
  const FlashBatch& batch_;
  HeadLayout order_;
  bool is_by_sequence_;
};

// Whether an optional input is there, and so the output for its gradient.
bool has_gradient(const MaybeTensor& input, const MaybeTensor& gradient, const char* name) {
  if (input && !gradient) refuse("{} is null or empty; {} needs it", name, input->name);
  if (gradient && !input) refuse("{} is given without its input; it must be null", name);
  if (input) require_same_shape(*gradient, *input);
  return input.has_value();
}

// A sink has no value, so its score's gradient is its weight times -(dy . output). `rows` are the
// gradient, the output, and the two statistics.
void add_sink_gradient(PlanBuilder builder, const FlashBatch& batch, const View& sinks,
                       std::vector<View> rows, const View& out) {
  if (is_packed(batch.order)) {
    for (View& each : rows) each = sliced(each, 2, 0, batch.form.sequences->back().queries.end);
  }
  const View terms = builder.empty(rows[2].shape());
  rows.push_back(broadcast_along(sinks, terms.shape(), 1));
  const size_t dim = longest_dim(terms.shape(), 3);
  std::vector<PlanBuilder::Items> inputs;
  inputs.reserve(rows.size());
  for (const View& each : rows) inputs.push_back({each, dim});
  builder.for_each_range(
      {{terms, dim}}, inputs, [](PlanBuilder range, PlanBuilder::Views to, PlanBuilder::Views in) {
        const View mean = range.sum(range.map(Formula::kMul, {in[0], in[1]}));
        range.fuse([&](Fusion& fusion) {
          auto weight = fusion.map(Formula::kSub, {fusion.load(in[4]), fusion.load(in[2])});
          weight =
              fusion.map(Formula::kDiv, {fusion.map(Formula::kExp, {weight}), fusion.load(in[3])});
          fusion.store(to[0], fusion.map(Formula::kMulScaled, {weight, fusion.load(mean)}, {-1}));
        });
      });
  builder.add(Reduce{Reduce::Kind::kSum, DType::kF32, 3}, out, transposed(terms, 0, 1));
}

// An input of the gradient's primitive, and where that writes its gradient. The primitive has no
// role for rope, so with rope both are temporaries that have all the features.
class WholeHeads {
 public:
  WholeHeads(PlanBuilder builder, HeadLayout order, const View& own, const Tensor& grad_own,
             const std::optional<View>& rope, const MaybeTensor& grad_rope)
      : grad_own_(heads_of_shape(grad_own, order, own.shape(), "its input's shape")),
        input_(rope ? joined_features(builder, own, *rope) : own),
        gradient_(rope ? builder.empty(input_.shape()) : grad_own_) {
    if (rope) grad_rope_ = as_bnsd(*grad_rope, order, own.shape()[1]);
  }

  const View& input() const { return input_; }
  const View& gradient() const { return gradient_; }

  void store_parts(PlanBuilder builder) const {
    if (!grad_rope_) return;
    const int64_t size = grad_own_.shape()[3];
    builder.store(grad_own_, sliced(gradient_, 3, 0, size));
    builder.store(*grad_rope_, sliced(gradient_, 3, size, grad_rope_->shape()[3]));
  }

 private:
  View grad_own_;
  View input_;
  View gradient_;
  std::optional<View> grad_rope_;
};

Dims output_shape(const FlashBatch& batch) {
  return with_features(batch.queries.shape(), batch.values.shape()[3]);
}

}  // namespace

void plan_flash_attention(PlanBuilder builder, const FlashCall& call,
                          const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out,
                          const Tensor& out) {
  const FlashBatch batch(builder, call);
  const Statistics statistics(builder, call, batch);
  const View heads = heads_of_shape(out, batch.order, output_shape(batch), kLikeOutput);
  const View row_max = statistics.empty();
  const View row_sum = statistics.empty();
  const View queries =
      batch.query_rope ? joined_features(builder, batch.queries, *batch.query_rope) : batch.queries;
  builder.add(Attention{batch.form}, heads, queries, batch.keys, batch.values)
      .set(Attention::kBias, batch.bias)
      .set(Attention::kMask, batch.mask)
      .set(Attention::kDropout, batch.drop_mask)
      .set(Attention::kKeyTail, batch.key_rope)
      .set(Attention::kSinks, call.sinks)
      .set(Attention::kRowMax, row_max)
      .set(Attention::kRowSum, row_sum);
  statistics.store(row_max_out, row_max);
  statistics.store(row_sum_out, row_sum);
}

void plan_flash_attention_backward(PlanBuilder builder, const FlashCall& call,
                                   const Tensor& grad_output, const FlashResults& results,
                                   const FlashGradients& gradients) {
  using Gradient = AttentionGradient;
  const FlashBatch batch(builder, call);
  const HeadLayout order = batch.order;
  const Statistics statistics(builder, call, batch);
  const View dy = heads_of_shape(grad_output, order, output_shape(batch), kLikeOutput);
  const View output = heads_of_shape(results.output, order, output_shape(batch), kLikeOutput);
  const View row_max = statistics.read(results.row_max);
  const View row_sum = statistics.read(results.row_sum);
  has_gradient(call.query_rope, gradients.query_rope, "dqRopeOutOptional");
  has_gradient(call.key_rope, gradients.key_rope, "dkRopeOutOptional");
  const WholeHeads queries(builder, order, batch.queries, gradients.query, batch.query_rope,
                           gradients.query_rope);
  const WholeHeads keys(builder, order, batch.keys, gradients.key, batch.key_rope,
                        gradients.key_rope);
  const View grad_value = heads_of_shape(gradients.value, order, batch.values.shape(), "value's");
  const double roundoff = kFloat16Types.contains(output.dtype) ? saving_error(output.dtype) : 0;
  builder
      .add(Gradient{batch.form, roundoff}, queries.gradient(), queries.input(), keys.input(),
           batch.values)
      .set(Gradient::kBias, batch.bias)
      .set(Gradient::kMask, batch.mask)
      .set(Gradient::kDropout, batch.drop_mask)
      .set(Gradient::kGradOutput, dy)
      .set(Gradient::kOutput, output)
      .set(Gradient::kRowMax, row_max)
      .set(Gradient::kRowSum, row_sum)
      .set(Gradient::kGradKey, keys.gradient())
      .set(Gradient::kGradValue, grad_value);
  queries.store_parts(builder);
  keys.store_parts(builder);
  if (gradients.bias && call.bias) add_nans(builder, *gradients.bias);
  if (has_gradient(call.sinks, gradients.sinks, "dsinkOutOptional")) {
    add_sink_gradient(builder, batch, *call.sinks, {dy, output, row_max, row_sum},
                      *gradients.sinks);
  }
}

}  // namespace foothill::ops
