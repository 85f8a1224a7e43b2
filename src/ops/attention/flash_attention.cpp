// Attention for training: with masks, dropout, the softmax's statistics, and gradients.
#include <limits>

#include "ops/attention/heads.h"
#include "ops/attention/planners.h"
#include "ops/common/dropout_mask.h"
#include "ops/common/plan_builder.h"
#include "ops/common/saved.h"

namespace foothill::ops {

using enum Formula;

namespace {

constexpr int64_t kStatisticCopies = 8;
constexpr double kMasked = -std::numeric_limits<double>::infinity();

// Queries per block. With fewer, packing the keys would dominate; with more, a causal mask would
// let fewer keys be skipped.
constexpr int64_t kBlockRows = 128;
constexpr int64_t kMaxBlocks = 2048;

enum SparseMode : uint8_t { kGivenMask, kWholeGivenMask, kCausal, kCausalFromTheEnd, kBand };

HeadLayout parse_layout(std::string_view layout) {
  if (layout == "BSH") return HeadLayout::kBSH;
  if (layout == "SBH") return HeadLayout::kSBH;
  if (layout == "BSND") return HeadLayout::kBSND;
  if (layout == "BNSD") return HeadLayout::kBNSD;
  refuse(R"(inputLayout is "{:.32}"; it must be BSH, SBH, BSND or BNSD)", layout);
}

void check_options(const FlashAttentionOptions& options) {
  if (options.prefix && !options.prefix->empty()) {
    refuse("prefixOptional is given; Foothill lacks that mode, so it must be null or empty");
  }
  if (!(options.keep_probability > 0 && options.keep_probability <= 1)) {
    refuse("keepProb is {}; it must be in (0, 1]", options.keep_probability);
  }
  require_head_count(options.heads, "headNum");
  require_inner_precise(options.inner_precise);
  if (options.sparse_mode < 0 || options.sparse_mode > kBand) {
    refuse("sparseMode is {}; Foothill has the modes 0 to 4", options.sparse_mode);
  }
}

// Some batches and key heads. Its views are [batch, key head, query head of that, rows, columns].
struct Group {
  Range batches;
  Range key_heads;
  int64_t sharing_heads;

  // This group's part of a view [B, N, rows, columns].
  View of_queries(const View& view) const {
    return select(split(view, 1, view.shape()[1] / sharing_heads, sharing_heads));
  }
  // This group's part of a view [B, H, rows, columns].
  View of_keys(const View& view) const { return select(unsqueezed(view, 2, sharing_heads)); }
  View select(const View& view) const { return part_of(part_of(view, 0, batches), 1, key_heads); }
};

// Some of a group's queries, and the keys that they may see.
struct Block {
  const Group& group;
  Range queries;
  Range keys;
  std::optional<View> dropout;  // A factor for each weight.

  View of_queries(const View& view) const { return part_of(group.of_queries(view), 3, queries); }
  View of_keys(const View& view) const { return part_of(group.of_keys(view), 3, keys); }
  View of_scores(const View& view) const { return part_of(of_queries(view), 4, keys); }
};

class FlashAttention {
 public:
  FlashAttention(Plan& plan, const Tensor& query, const Tensor& key, const Tensor& value,
                 const MaybeTensor& drop_mask, const MaybeTensor& mask,
                 const FlashAttentionOptions& options)
      : builder_(plan, DType::kF32), options_(options), order_(parse_layout(options.layout)) {
    check_options(options);
    read_heads(query, key, value);
    if (mask) require_dtype(*mask, {DType::kBool, DType::kU8});
    if (options.sparse_mode >= kCausal) {
      if (!mask) refuse("attenMaskOptional is null; sparseMode {} needs it", options.sparse_mode);
      make_band();
    } else if (mask) {
      broadcast_input(*mask, scores_, "the scores' shape");
      const View bias = builder_.empty(mask->shape());
      builder_.store(bias, kMaskedFill, {builder_.constant(0), *mask}, {kMasked});
      bias_ = broadcast(bias, scores_);
    }
    read_drop_mask(drop_mask);
  }

  void forward(const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out, const Tensor& out) {
    const View result = heads_like(out, queries_, values_, "query's sizes with value's head size");
    const View row_max = builder_.empty(for_each_query(1));
    const View sums = builder_.empty(for_each_query(1));
    if (drop_mask_ || result.count() == 0) {
      for_each_group([&](const Group& group) {
        for_each_block(group,
                       [&](const Block& block) { forward_block(block, row_max, sums, result); });
      });
    } else {
      Step& step = builder_.plan().add(Attention{options_.scale}, result, queries_, keys_, values_);
      if (bias_) step.inputs.push_back(*bias_);
      step.side_outputs = {row_max, sums};
    }
    store_statistic(row_max_out, row_max);
    store_statistic(row_sum_out, sums);
  }

  void backward(const Tensor& gradient, const Tensor& row_max, const Tensor& sums,
                const Tensor& output, const Tensor& grad_query, const Tensor& grad_key,
                const Tensor& grad_value) {
    const char* like_output = "query's sizes with value's head size";
    BackwardOperands operands{
        heads_like(gradient, queries_, values_, like_output),
        heads_like(output, queries_, values_, like_output),
        builder_.map(
            kAdd, {read_statistic(row_max), builder_.map(kLog, {divisor(read_statistic(sums))})}),
        heads_like(grad_query, queries_, queries_, "query's")};
    const View key_gradients = heads_like(grad_key, keys_, keys_, "key's");
    const View value_gradients = heads_like(grad_value, values_, values_, "value's");
    for_each_group([&](const Group& group) {
      const View key_totals = builder_.full(group.of_keys(keys_).shape(), 0);
      const View value_totals = builder_.full(group.of_keys(values_).shape(), 0);
      for_each_block(group, [&](const Block& block) {
        backward_block(block, operands, part_of(key_totals, 3, block.keys),
                       part_of(value_totals, 3, block.keys));
      });
      sum_over_sharing_heads(group.select(key_gradients), key_totals);
      sum_over_sharing_heads(group.select(value_gradients), value_totals);
    });
  }

 private:
  struct BackwardOperands {
    View gradient;
    View output;
    View log_sum_exp;  // For each row of scores.
    View grad_query;
  };

  void read_heads(const Tensor& query, const Tensor& key, const Tensor& value) {
    require_dtype(query, kFloatsUpTo32);
    require_same_dtype(key, query);
    require_same_dtype(value, query);
    queries_ = input_heads(query, order_, options_.heads, "headNum");
    require_rank(key, query.rank());
    const int64_t size = queries_.shape()[3];
    int64_t key_heads = key.shape()[order_ == HeadLayout::kBNSD ? 1 : 2];
    if (key.rank() == 3) key_heads = size > 0 ? key_heads / size : options_.heads;
    if (key_heads == 0 || options_.heads % key_heads != 0) {
      refuse("key has shape {}, and so {} heads; that must divide headNum, {}",
             to_string(key.shape()), key_heads, options_.heads);
    }
    keys_ = input_heads(key, order_, key_heads, "its number of heads");
    values_ = input_heads(value, order_, key_heads, "key's number of heads");
    scores_ = for_each_query(keys_.shape()[2]);
    require_shape(key, shape_in(order_, scores_[0], key_heads, scores_[3], size),
                  "query's batch and head size");
    require_shape(value, shape_in(order_, scores_[0], key_heads, scores_[3], values_.shape()[3]),
                  "key's batch and length");
    Dims terms = scores_;
    terms.push_back(size + values_.shape()[3]);
    if (exceeds_span(terms)) {
      refuse("query has shape {} and key has shape {}; their product may have at most 2^56 terms",
             to_string(query.shape()), to_string(key.shape()));
    }
    distances_ = {-scores_[2], scores_[3]};
  }

  // The bias depends only on key - query, so its rows are shifted views of one line.
  void make_band() {
    const int64_t length = scores_[2];
    const int64_t span = length + scores_[3];
    const int64_t diagonal = options_.sparse_mode == kCausal ? 0 : scores_[3] - length;
    const bool is_band = options_.sparse_mode == kBand;
    const int64_t earlier = is_band ? std::clamp(options_.earlier_keys, -span, span) : span;
    const int64_t later = is_band ? std::clamp(options_.later_keys, -span, span) : 0;
    const int64_t first = std::clamp(diagonal - earlier, distances_.begin, distances_.end);
    distances_ = {first, std::clamp(diagonal + later + 1, first, distances_.end)};
    View line = builder_.full({span}, kMasked);
    builder_.store(sliced(line, 0, length + first, distances_.size()), builder_.constant(0));
    line.offset += length;
    line.layout = {scores_, {0, 0, -1, 1}};
    bias_ = line;
  }

  void read_drop_mask(const MaybeTensor& mask) {
    if (!mask) {
      // torch-npu makes no mask for a probability this close to 1.
      if (options_.keep_probability > 1 - 1e-9) return;
      refuse("dropMaskOptional is null; keepProb {} needs it", options_.keep_probability);
    }
    require_dtype(*mask, {DType::kU8});
    require_rank(*mask, 1);
    const int64_t bytes = mask_bytes(element_count(scores_));
    if (mask->count() < bytes) {
      refuse("dropMaskOptional has {} bytes; scores of shape {} need {}", mask->count(),
             to_string(scores_), bytes);
    }
    drop_mask_ = sliced(*mask, 0, 0, bytes);
  }

  Dims for_each_query(int64_t columns) const {
    return {queries_.shape()[0], queries_.shape()[1], queries_.shape()[2], columns};
  }

  // A tensor with the rows of one view and the head size of another.
  View heads_like(const Tensor& tensor, const View& rows, const View& features,
                  const char* origin) const {
    require_dtype(tensor, kFloatsUpTo32);
    const Dims& shape = rows.shape();
    require_shape(tensor, shape_in(order_, shape[0], shape[1], shape[2], features.shape()[3]),
                  origin);
    return as_bnsd(tensor, order_, shape[1]);
  }

  View read_statistic(const Tensor& tensor) const {
    require_dtype(tensor, {DType::kF32});
    return sliced(broadcast_input(tensor, for_each_query(kStatisticCopies), "[B, N, S, 8]"), 3, 0,
                  1);
  }

  void store_statistic(const MaybeTensor& out, const View& values) {
    if (!out) return;
    require_dtype(*out, {DType::kF32});
    require_shape(*out, for_each_query(kStatisticCopies), "[B, N, S, 8]");
    builder_.store(*out, values);
  }

  // A row's sum is at least 1, unless the whole row is masked. Then it is 0, and is replaced by 1.
  View divisor(const View& sums) { return builder_.map(kClampMin, {sums}, {1}); }

  View bias_of(const Block& block) const {
    return bias_ ? block.of_scores(*bias_) : builder_.constant(0);
  }

  int64_t sharing_heads() const { return scores_[1] / keys_.shape()[1]; }

  int64_t block_elements() const {
    return std::max(PlanBuilder::kTileElements, element_count(scores_) / kMaxBlocks);
  }

  int64_t block_rows() const {
    const int64_t fitting = block_elements() / std::max<int64_t>(sharing_heads() * scores_[3], 1);
    const int64_t rows = options_.sparse_mode >= kCausal ? 0 : fitting;
    return std::min(scores_[2], std::max(rows, kBlockRows));
  }

  void for_each_group(FunctionRef<void(const Group&)> work) {
    const int64_t key_heads = keys_.shape()[1];
    const int64_t features = keys_.shape()[3] + values_.shape()[3];
    const int64_t per_head = sharing_heads() * std::max(block_rows(), features) * scores_[3];
    const int64_t heads = std::max<int64_t>(block_elements() / std::max<int64_t>(per_head, 1), 1);
    builder_.for_each_tile(scores_[0], heads / key_heads, [&](Range batches) {
      builder_.for_each_tile(key_heads, batches.size() > 1 ? key_heads : heads, [&](Range some) {
        work({batches, some, sharing_heads()});
      });
    });
  }

  std::optional<View> dropout_factors(const Group& group) {
    if (!drop_mask_) return std::nullopt;
    const View positions = group.of_queries(
        View{View::Storage::kTemporary, DType::kU8, 0, 0, Layout::row_major(scores_), {}});
    View factors = builder_.empty(positions.shape());
    const View line = builder_.reshape(factors, {factors.count()});
    add_masking(builder_.plan(), line, broadcast(builder_.constant(1), line.shape()), *drop_mask_,
                positions.offset, options_.keep_probability);
    return factors;
  }

  void for_each_block(const Group& group, FunctionRef<void(const Block&)> work) {
    const std::optional<View> factors = dropout_factors(group);
    builder_.for_each_tile(scores_[2], block_rows(), [&](Range queries) {
      const int64_t first = std::clamp<int64_t>(queries.begin + distances_.begin, 0, scores_[3]);
      const Range keys{first, std::clamp(queries.end - 1 + distances_.end, first, scores_[3])};
      Block block{group, queries, keys, {}};
      if (factors) block.dropout = part_of(part_of(*factors, 3, queries), 4, keys);
      work(block);
    });
  }

  void drop(const Block& block, const View& weights) {
    if (block.dropout) builder_.store(weights, kMul, {weights, *block.dropout});
  }

  void forward_block(const Block& block, const View& all_row_max, const View& all_sums,
                     const View& out) {
    const View weights =
        builder_.matmul(block.of_queries(queries_), matrices_transposed(block.of_keys(keys_)));
    builder_.store(weights, kAddScaled, {bias_of(block), weights}, {options_.scale});
    const View row_max = block.of_queries(all_row_max);
    builder_.store(row_max, kClampMin, {builder_.reduce(Reduce::Kind::kMax, weights)},
                   {std::numeric_limits<float>::lowest()});
    builder_.store(weights, kAttentionWeight, {weights, builder_.constant(0), row_max}, {1});
    const View sums = builder_.sum(weights);
    builder_.store(block.of_queries(all_sums), sums);
    drop(block, weights);
    builder_.store(block.of_queries(out), kDiv,
                   {builder_.matmul(weights, block.of_keys(values_)), divisor(sums)});
  }

  // Each row's mean of the weights' gradients, which equals gradient . output. The rounding of a
  // 16-bit output can exceed their spread, so it is undone by a sum over the weights themselves.
  View weighted_mean(const View& weight_gradients, const View& weights, const View& gradient,
                     const View& output) {
    const View terms = builder_.map(kMul, {gradient, output});
    View mean = builder_.sum(terms);
    if (!kFloat16Types.contains(output.dtype)) return mean;
    const View magnitude = builder_.sum(builder_.map(kAbs, {terms}));
    const auto bound = [&](double sign) {
      return builder_.map(kAddScaled, {mean, magnitude}, {sign * saving_error(output.dtype)});
    };
    const View recomputed = builder_.sum(builder_.map(kMul, {weight_gradients, weights}));
    return builder_.map(kClampBetween, {recomputed, bound(-1), bound(1)});
  }

  void backward_block(const Block& block, const BackwardOperands& operands, const View& key_totals,
                      const View& value_totals) {
    const View queries = block.of_queries(queries_);
    const View keys = block.of_keys(keys_);
    const View gradient = block.of_queries(operands.gradient);
    const View weights = builder_.matmul(queries, matrices_transposed(keys));
    builder_.store(weights, kAttentionWeight,
                   {weights, bias_of(block), block.of_queries(operands.log_sum_exp)},
                   {options_.scale});

    // First the gradient of the attention weights, and then, in place, that of the scores.
    const View grad_scores = builder_.matmul(gradient, matrices_transposed(block.of_keys(values_)));
    drop(block, grad_scores);
    const View mean =
        weighted_mean(grad_scores, weights, gradient, block.of_queries(operands.output));
    builder_.store(grad_scores, kScaledDeviation, {grad_scores, mean, weights}, {options_.scale});
    drop(block, weights);

    const auto accumulate = [&](const View& totals, const View& a, const View& b) {
      builder_.store(totals, kAdd, {totals, builder_.matmul(matrices_transposed(a), b)});
    };
    accumulate(value_totals, weights, gradient);
    accumulate(key_totals, grad_scores, queries);
    builder_.store(block.of_queries(operands.grad_query), builder_.matmul(grad_scores, keys));
  }

  void sum_over_sharing_heads(const View& out, const View& totals) {
    if (sharing_heads() == 1) return builder_.store(unsqueezed(out, 2), totals);
    builder_.plan().add(Reduce{Reduce::Kind::kSum, DType::kF32, 1}, out,
                        with_dim_moved(totals, 2, 4));
  }

  PlanBuilder builder_;
  const FlashAttentionOptions& options_;
  HeadLayout order_;
  View queries_;     // [B, N, S, D]
  View keys_;        // [B, H, T, D]
  View values_;      // [B, H, T, E]
  Dims scores_;      // [B, N, S, T]
  Range distances_;  // The range of key - query that the mask leaves visible.
  std::optional<View> bias_;
  std::optional<View> drop_mask_;
};

}  // namespace

void plan_flash_attention(Plan& plan, const FlashAttentionOptions& options, const Tensor& query,
                          const Tensor& key, const Tensor& value, const MaybeTensor& drop_mask,
                          const MaybeTensor& mask, const MaybeTensor& row_max_out,
                          const MaybeTensor& row_sum_out, const Tensor& out) {
  FlashAttention(plan, query, key, value, drop_mask, mask, options)
      .forward(row_max_out, row_sum_out, out);
}

void plan_flash_attention_backward(Plan& plan, const FlashAttentionOptions& options,
                                   const Tensor& query, const Tensor& key, const Tensor& value,
                                   const Tensor& gradient, const MaybeTensor& drop_mask,
                                   const MaybeTensor& mask, const Tensor& row_max,
                                   const Tensor& row_sum, const Tensor& output,
                                   const Tensor& grad_query, const Tensor& grad_key,
                                   const Tensor& grad_value) {
  FlashAttention(plan, query, key, value, drop_mask, mask, options)
      .backward(gradient, row_max, row_sum, output, grad_query, grad_key, grad_value);
}

}  // namespace foothill::ops
