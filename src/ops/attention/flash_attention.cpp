// Attention for training: with masks, dropout, the softmax's statistics, and gradients.
#include <limits>

#include "aclnnop/aclnn_flash_attention_score.h"
#include "aclnnop/aclnn_flash_attention_score_grad.h"
#include "ops/attention/heads.h"
#include "ops/common/dropout_mask.h"
#include "ops/common/operator.h"
#include "ops/common/saved.h"
#include "ops/common/workbench.h"

using namespace foothill;
using namespace foothill::ops;
using enum Formula;

namespace {

constexpr int64_t kStatisticCopies = 8;
constexpr double kHidden = -std::numeric_limits<double>::infinity();

// Fewer queries would not repay packing the keys. More would skip less of a causal mask.
constexpr int64_t kBlockRows = 128;
constexpr int64_t kMostBlocks = 2048;

enum SparseMode : uint8_t { kGivenMask, kWholeGivenMask, kCausal, kCausalFromTheEnd, kBand };

// The arguments that both directions take, in their order.
struct Settings {
  const std::optional<Dims>& prefix;
  double scale;
  double keep_probability;
  int64_t earlier_keys;
  int64_t later_keys;
  int64_t heads;
  std::string_view layout;
  int64_t inner_precise;
  int64_t sparse_mode;
};

Order order_named(std::string_view layout) {
  if (layout == "BSH") return Order::kBSH;
  if (layout == "SBH") return Order::kSBH;
  if (layout == "BSND") return Order::kBSND;
  if (layout == "BNSD") return Order::kBNSD;
  refuse(R"(inputLayout is "{:.32}"; it must be BSH, SBH, BSND or BNSD)", layout);
}

void check_settings(const Settings& settings) {
  if (settings.prefix && !settings.prefix->empty()) {
    refuse("prefixOptional is given; Foothill lacks that mode, so it must be null or empty");
  }
  if (!(settings.keep_probability > 0 && settings.keep_probability <= 1)) {
    refuse("keepProb is {}; it must be in (0, 1]", settings.keep_probability);
  }
  require_head_count(settings.heads, "headNum");
  require_inner_precise(settings.inner_precise);
  if (settings.sparse_mode < 0 || settings.sparse_mode > kBand) {
    refuse("sparseMode is {}; Foothill has the modes 0 to 4", settings.sparse_mode);
  }
}

// Some batches and key heads. Its views are [batch, key head, query head of that, rows, columns].
struct Group {
  Range batches;
  Range key_heads;
  int64_t sharing_heads;

  // Of [B, N, rows, columns].
  View of_queries(const View& view) const {
    return select(split(view, 1, view.shape()[1] / sharing_heads, sharing_heads));
  }
  // Of [B, H, rows, columns].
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

class Problem {
 public:
  Problem(Plan& plan, const Tensor& query, const Tensor& key, const Tensor& value,
          const MaybeTensor& drop_mask, const MaybeTensor& mask, const Settings& settings)
      : bench_(plan, DType::kF32), settings_(settings), order_(order_named(settings.layout)) {
    check_settings(settings);
    read_heads(query, key, value);
    if (mask) require_dtype(*mask, {DType::kBool, DType::kU8});
    if (settings.sparse_mode >= kCausal) {
      if (!mask) refuse("attenMaskOptional is null; sparseMode {} needs it", settings.sparse_mode);
      make_band();
    } else if (mask) {
      broadcast_input(*mask, scores_, "the scores' shape");
      const View bias = bench_.fresh(mask->shape());
      bench_.put(bias, kMaskedFill, {bench_.constant(0), *mask}, {kHidden});
      bias_ = broadcast(bias, scores_);
    }
    read_drop_mask(drop_mask);
  }

  void attend(const MaybeTensor& peaks_out, const MaybeTensor& sums_out, const Tensor& out) {
    const View result = heads_like(out, queries_, values_, "query's sizes with value's head size");
    const View peaks = bench_.fresh(for_each_query(1));
    const View sums = bench_.fresh(for_each_query(1));
    if (drop_mask_ || result.count() == 0) {
      for_each_group([&](const Group& group) {
        for_each_block(group,
                       [&](const Block& block) { attend_block(block, peaks, sums, result); });
      });
    } else {
      Step& step = bench_.plan().add(Attention{settings_.scale}, result, queries_, keys_, values_);
      if (bias_) step.inputs.push_back(*bias_);
      step.side_outputs = {peaks, sums};
    }
    give_statistic(peaks_out, peaks);
    give_statistic(sums_out, sums);
  }

  void differentiate(const Tensor& gradient, const Tensor& peaks, const Tensor& sums,
                     const Tensor& output, const Tensor& of_query, const Tensor& of_key,
                     const Tensor& of_value) {
    const char* like_output = "query's sizes with value's head size";
    Backward backward{heads_like(gradient, queries_, values_, like_output),
                      heads_like(output, queries_, values_, like_output),
                      bench_.map(kAdd, {read_statistic(peaks),
                                        bench_.map(kLog, {divisor(read_statistic(sums))})}),
                      heads_like(of_query, queries_, queries_, "query's")};
    const View key_gradients = heads_like(of_key, keys_, keys_, "key's");
    const View value_gradients = heads_like(of_value, values_, values_, "value's");
    for_each_group([&](const Group& group) {
      const View key_totals = bench_.fresh_of(group.of_keys(keys_).shape(), 0);
      const View value_totals = bench_.fresh_of(group.of_keys(values_).shape(), 0);
      for_each_block(group, [&](const Block& block) {
        differentiate_block(block, backward, part_of(key_totals, 3, block.keys),
                            part_of(value_totals, 3, block.keys));
      });
      sum_over_sharing_heads(group.select(key_gradients), key_totals);
      sum_over_sharing_heads(group.select(value_gradients), value_totals);
    });
  }

 private:
  struct Backward {
    View gradient;
    View output;
    View log_sums;  // Of each row's exp(score).
    View of_queries;
  };

  void read_heads(const Tensor& query, const Tensor& key, const Tensor& value) {
    require_dtype(query, kFloatsUpTo32);
    require_same_dtype(key, query);
    require_same_dtype(value, query);
    queries_ = input_heads(query, order_, settings_.heads, "headNum");
    require_rank(key, query.rank());
    const int64_t size = queries_.shape()[3];
    int64_t key_heads = key.shape()[order_ == Order::kBNSD ? 1 : 2];
    if (key.rank() == 3) key_heads = size > 0 ? key_heads / size : settings_.heads;
    if (key_heads == 0 || settings_.heads % key_heads != 0) {
      refuse("key has shape {}, and so {} heads; that must divide headNum, {}",
             to_string(key.shape()), key_heads, settings_.heads);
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
    const int64_t diagonal = settings_.sparse_mode == kCausal ? 0 : scores_[3] - length;
    const bool is_band = settings_.sparse_mode == kBand;
    const int64_t earlier = is_band ? std::clamp(settings_.earlier_keys, -span, span) : span;
    const int64_t later = is_band ? std::clamp(settings_.later_keys, -span, span) : 0;
    const int64_t first = std::clamp(diagonal - earlier, distances_.begin, distances_.end);
    distances_ = {first, std::clamp(diagonal + later + 1, first, distances_.end)};
    View line = bench_.fresh_of({span}, kHidden);
    bench_.put(sliced(line, 0, length + first, distances_.size()), bench_.constant(0));
    line.offset += length;
    line.layout = {scores_, {0, 0, -1, 1}};
    bias_ = line;
  }

  void read_drop_mask(const MaybeTensor& mask) {
    if (!mask) {
      // torch-npu makes no mask for a probability this close to 1.
      if (settings_.keep_probability > 1 - 1e-9) return;
      refuse("dropMaskOptional is null; keepProb {} needs it", settings_.keep_probability);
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

  void give_statistic(const MaybeTensor& out, const View& values) {
    if (!out) return;
    require_dtype(*out, {DType::kF32});
    require_shape(*out, for_each_query(kStatisticCopies), "[B, N, S, 8]");
    bench_.put(*out, values);
  }

  // A sum is at least 1, unless all of its row's weights are 0.
  View divisor(const View& sums) { return bench_.map(kClampMin, {sums}, {1}); }

  View bias_of(const Block& block) const {
    return bias_ ? block.of_scores(*bias_) : bench_.constant(0);
  }

  int64_t sharing_heads() const { return scores_[1] / keys_.shape()[1]; }

  int64_t block_elements() const {
    return std::max(Workbench::kPieceElements, element_count(scores_) / kMostBlocks);
  }

  int64_t block_rows() const {
    const int64_t fitting = block_elements() / std::max<int64_t>(sharing_heads() * scores_[3], 1);
    const int64_t rows = settings_.sparse_mode >= kCausal ? 0 : fitting;
    return std::min(scores_[2], std::max(rows, kBlockRows));
  }

  void for_each_group(FunctionRef<void(const Group&)> work) {
    const int64_t key_heads = keys_.shape()[1];
    const int64_t features = keys_.shape()[3] + values_.shape()[3];
    const int64_t per_head = sharing_heads() * std::max(block_rows(), features) * scores_[3];
    const int64_t heads = std::max<int64_t>(block_elements() / std::max<int64_t>(per_head, 1), 1);
    bench_.for_each_piece(scores_[0], heads / key_heads, [&](Range batches) {
      bench_.for_each_piece(key_heads, batches.size() > 1 ? key_heads : heads, [&](Range some) {
        work({batches, some, sharing_heads()});
      });
    });
  }

  std::optional<View> dropout_factors(const Group& group) {
    if (!drop_mask_) return std::nullopt;
    const View positions = group.of_queries(
        View{View::Storage::kTemporary, DType::kU8, 0, 0, Layout::row_major(scores_), {}});
    View factors = bench_.fresh(positions.shape());
    const View line = bench_.read_as(factors, {factors.count()});
    add_masking(bench_.plan(), line, broadcast(bench_.constant(1), line.shape()), *drop_mask_,
                positions.offset, settings_.keep_probability);
    return factors;
  }

  void for_each_block(const Group& group, FunctionRef<void(const Block&)> work) {
    const std::optional<View> factors = dropout_factors(group);
    bench_.for_each_piece(scores_[2], block_rows(), [&](Range queries) {
      const int64_t first = std::clamp<int64_t>(queries.begin + distances_.begin, 0, scores_[3]);
      const Range keys{first, std::clamp(queries.end - 1 + distances_.end, first, scores_[3])};
      Block block{group, queries, keys, {}};
      if (factors) block.dropout = part_of(part_of(*factors, 3, queries), 4, keys);
      work(block);
    });
  }

  void drop(const Block& block, const View& weights) {
    if (block.dropout) bench_.put(weights, kMul, {weights, *block.dropout});
  }

  void attend_block(const Block& block, const View& all_peaks, const View& all_sums,
                    const View& out) {
    const View weights =
        bench_.product(block.of_queries(queries_), matrices_transposed(block.of_keys(keys_)));
    bench_.put(weights, kAddScaled, {bias_of(block), weights}, {settings_.scale});
    const View peaks = block.of_queries(all_peaks);
    bench_.put(peaks, kClampMin, {bench_.reduce(Reduce::Kind::kMax, weights)},
               {std::numeric_limits<float>::lowest()});
    bench_.put(weights, kAttentionWeight, {weights, bench_.constant(0), peaks}, {1});
    const View sums = bench_.sum(weights);
    bench_.put(block.of_queries(all_sums), sums);
    drop(block, weights);
    bench_.put(block.of_queries(out), kDiv,
               {bench_.product(weights, block.of_keys(values_)), divisor(sums)});
  }

  // Each row's mean of the weights' gradients, which equals gradient . output. The rounding of a
  // 16-bit output can exceed their spread, so it is undone by a sum over the weights themselves.
  View weighted_mean(const View& weight_gradients, const View& weights, const View& gradient,
                     const View& output) {
    const View terms = bench_.map(kMul, {gradient, output});
    View mean = bench_.sum(terms);
    if (!kFloat16Types.contains(output.dtype)) return mean;
    const View magnitude = bench_.sum(bench_.map(kAbs, {terms}));
    const auto bound = [&](double sign) {
      return bench_.map(kAddScaled, {mean, magnitude}, {sign * saving_error(output.dtype)});
    };
    const View recomputed = bench_.sum(bench_.map(kMul, {weight_gradients, weights}));
    return bench_.map(kClampBetween, {recomputed, bound(-1), bound(1)});
  }

  void differentiate_block(const Block& block, const Backward& backward, const View& key_totals,
                           const View& value_totals) {
    const View queries = block.of_queries(queries_);
    const View keys = block.of_keys(keys_);
    const View gradient = block.of_queries(backward.gradient);
    const View weights = bench_.product(queries, matrices_transposed(keys));
    bench_.put(weights, kAttentionWeight,
               {weights, bias_of(block), block.of_queries(backward.log_sums)}, {settings_.scale});

    // The gradients of the weights, and then those of the products.
    const View slopes = bench_.product(gradient, matrices_transposed(block.of_keys(values_)));
    drop(block, slopes);
    const View mean = weighted_mean(slopes, weights, gradient, block.of_queries(backward.output));
    bench_.put(slopes, kScaledDeviation, {slopes, mean, weights}, {settings_.scale});
    drop(block, weights);

    const auto accumulate = [&](const View& totals, const View& a, const View& b) {
      bench_.put(totals, kAdd, {totals, bench_.product(matrices_transposed(a), b)});
    };
    accumulate(value_totals, weights, gradient);
    accumulate(key_totals, slopes, queries);
    bench_.put(block.of_queries(backward.of_queries), bench_.product(slopes, keys));
  }

  void sum_over_sharing_heads(const View& out, const View& totals) {
    if (sharing_heads() == 1) return bench_.put(unsqueezed(out, 2), totals);
    bench_.plan().add(Reduce{Reduce::Kind::kSum, DType::kF32, 1}, out,
                      with_dim_moved(totals, 2, 4));
  }

  Workbench bench_;
  const Settings& settings_;
  Order order_;
  View queries_;     // [B, N, S, D]
  View keys_;        // [B, H, T, D]
  View values_;      // [B, H, T, E]
  Dims scores_;      // [B, N, S, T]
  Range distances_;  // Of key - query, beyond which nothing is visible.
  std::optional<View> bias_;
  std::optional<View> drop_mask_;
};

}  // namespace

aclnnStatus aclnnFlashAttentionScoreGetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value,
    const aclTensor* realShiftOptional, const aclTensor* dropMaskOptional,
    const aclTensor* paddingMaskOptional, const aclTensor* attenMaskOptional,
    const aclIntArray* prefixOptional, double scaleValue, double keepProb, int64_t preTokens,
    int64_t nextTokens, int64_t headNum, char* inputLayout, int64_t innerPrecise,
    int64_t sparseMode, aclTensor* softmaxMaxOutOptional, aclTensor* softmaxSumOutOptional,
    aclTensor* /*softmaxOutOptional*/, aclTensor* attentionOut, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  const auto planner = [&](Plan& plan, const Tensor& q, const Tensor& k, const Tensor& v,
                           const MaybeTensor& drop_mask, const MaybeTensor& mask,
                           const std::optional<Dims>& prefix, std::string_view layout,
                           const auto&... outputs) {
    require_absent(
        {{"realShiftOptional", realShiftOptional}, {"paddingMaskOptional", paddingMaskOptional}});
    const Settings settings{prefix,  scaleValue, keepProb,     preTokens, nextTokens,
                            headNum, layout,     innerPrecise, sparseMode};
    Problem(plan, q, k, v, drop_mask, mask, settings).attend(outputs...);
  };
  return prepare(
      "aclnnFlashAttentionScore", planner, {workspaceSize, executor}, In{"query", query},
      In{"key", key}, In{"value", value}, Optional(In{"dropMaskOptional", dropMaskOptional}),
      Optional(In{"attenMaskOptional", attenMaskOptional}),
      Optional(IntsIn{"prefixOptional", prefixOptional}), TextIn{"inputLayout", inputLayout},
      Optional(Out{"softmaxMaxOutOptional", softmaxMaxOutOptional}),
      Optional(Out{"softmaxSumOutOptional", softmaxSumOutOptional}),
      Out{"attentionOut", attentionOut});
}
FOOTHILL_PHASE_TWO(aclnnFlashAttentionScore)

aclnnStatus aclnnFlashAttentionScoreGradGetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* dy,
    const aclTensor* pseShiftOptional, const aclTensor* dropMaskOptional,
    const aclTensor* paddingMaskOptional, const aclTensor* attenMaskOptional,
    const aclTensor* softmaxMax, const aclTensor* softmaxSum,
    const aclTensor* /*softmaxInOptional*/, const aclTensor* attentionIn,
    const aclIntArray* prefixOptional, double scaleValue, double keepProb, int64_t preTokens,
    int64_t nextTokens, int64_t headNum, char* inputLayout, int64_t innerPrecise,
    int64_t sparseMode, aclTensor* dqOut, aclTensor* dkOut, aclTensor* dvOut,
    aclTensor* /*dpseOutOptional*/, uint64_t* workspaceSize, aclOpExecutor** executor) {
  const auto planner = [&](Plan& plan, const Tensor& q, const Tensor& k, const Tensor& v,
                           const Tensor& gradient, const MaybeTensor& drop_mask,
                           const MaybeTensor& mask, const Tensor& peaks, const Tensor& sums,
                           const Tensor& output, const std::optional<Dims>& prefix,
                           std::string_view layout, const auto&... outputs) {
    require_absent(
        {{"pseShiftOptional", pseShiftOptional}, {"paddingMaskOptional", paddingMaskOptional}});
    const Settings settings{prefix,  scaleValue, keepProb,     preTokens, nextTokens,
                            headNum, layout,     innerPrecise, sparseMode};
    Problem(plan, q, k, v, drop_mask, mask, settings)
        .differentiate(gradient, peaks, sums, output, outputs...);
  };
  return prepare("aclnnFlashAttentionScoreGrad", planner, {workspaceSize, executor},
                 In{"query", query}, In{"key", key}, In{"value", value}, In{"dy", dy},
                 Optional(In{"dropMaskOptional", dropMaskOptional}),
                 Optional(In{"attenMaskOptional", attenMaskOptional}), In{"softmaxMax", softmaxMax},
                 In{"softmaxSum", softmaxSum}, In{"attentionIn", attentionIn},
                 Optional(IntsIn{"prefixOptional", prefixOptional}),
                 TextIn{"inputLayout", inputLayout}, Out{"dqOut", dqOut}, Out{"dkOut", dkOut},
                 Out{"dvOut", dvOut});
}
FOOTHILL_PHASE_TWO(aclnnFlashAttentionScoreGrad)
