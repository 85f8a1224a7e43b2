// Attention for training: with masks, dropout, the softmax's statistics, and gradients.
#include <algorithm>

#include "math/dropout_mask.h"
#include "ops/attention/heads.h"
#include "ops/attention/planners.h"
#include "ops/attention/scores.h"
#include "ops/common/saved.h"

namespace foothill::ops {
namespace {

constexpr int64_t kStatisticCopies = 8;
constexpr const char* kLikeOutput = "query's sizes with value's head size";

HeadLayout parse_layout(std::string_view name) {
  if (const auto layout = find_layout(name); layout && layout <= HeadLayout::kBNSD) return *layout;
  refuse(R"(inputLayout is "{:.32}"; it must be BSH, SBH, BSND or BNSD)", name);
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

class FlashAttention {
 public:
  FlashAttention(const Tensor& query, const Tensor& key, const Tensor& value,
                 const MaybeTensor& drop_mask, const MaybeTensor& mask,
                 const FlashAttentionOptions& options)
      : options_(options), order_(parse_layout(options.layout)), form_{options.scale} {
    check_options(options);
    read_heads(query, key, value);
    if (options.sparse_mode >= kCausal) {
      if (!mask) refuse("attenMaskOptional is null; sparseMode {} needs it", options.sparse_mode);
      form_.band = band();
    } else if (mask) {
      mask_ = broadcast_input(*mask, scores_, "the scores' shape");
    }
    read_drop_mask(drop_mask);
  }

  void forward(PlanBuilder builder, const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out,
               const Tensor& out) const {
    const View row_max = builder.empty(DType::kF32, for_each_query(1));
    const View row_sum = builder.empty(DType::kF32, for_each_query(1));
    builder
        .add(Attention{form_}, heads_like(out, queries_, values_, kLikeOutput), queries_, keys_,
             values_)
        .set(Attention::kMask, mask_)
        .set(Attention::kDropout, drop_mask_)
        .set(Attention::kRowMax, row_max)
        .set(Attention::kRowSum, row_sum);
    for (const auto& [target, values] : {std::pair(row_max_out, row_max), {row_sum_out, row_sum}}) {
      if (!target) continue;
      require_shape(*target, for_each_query(kStatisticCopies), "[B, N, S, 8]");
      builder.store(*target, values);
    }
  }

  void backward(PlanBuilder builder, const Tensor& gradient, const Tensor& row_max,
                const Tensor& row_sum, const Tensor& output, const Tensor& grad_query,
                const Tensor& grad_key, const Tensor& grad_value) const {
    using Gradient = AttentionGradient;
    const double roundoff = kFloat16Types.contains(output.dtype) ? saving_error(output.dtype) : 0;
    builder
        .add(Gradient{form_, roundoff}, heads_like(grad_query, queries_, queries_, "query's"),
             queries_, keys_, values_)
        .set(Gradient::kMask, mask_)
        .set(Gradient::kDropout, drop_mask_)
        .set(Gradient::kGradOutput, heads_like(gradient, queries_, values_, kLikeOutput))
        .set(Gradient::kOutput, heads_like(output, queries_, values_, kLikeOutput))
        .set(Gradient::kRowMax, read_statistic(row_max))
        .set(Gradient::kRowSum, read_statistic(row_sum))
        .set(Gradient::kGradKey, heads_like(grad_key, keys_, keys_, "key's"))
        .set(Gradient::kGradValue, heads_like(grad_value, values_, values_, "value's"));
  }

 private:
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
    require_shape(key, shape_in(order_, {scores_[0], key_heads, scores_[3], size}),
                  "query's batch and head size");
    require_shape(value, shape_in(order_, {scores_[0], key_heads, scores_[3], values_.shape()[3]}),
                  "key's batch and length");
    Dims terms = scores_;
    terms.push_back(size + values_.shape()[3]);
    if (exceeds_span(terms)) {
      refuse("query has shape {} and key has shape {}; their product may have at most 2^56 terms",
             to_string(query.shape()), to_string(key.shape()));
    }
  }

  AttentionForm::Band band() const {
    const int64_t span = scores_[2] + scores_[3];
    const bool is_band = options_.sparse_mode == kBand;
    const int64_t earlier = is_band ? std::clamp(options_.earlier_keys, -span, span) : span;
    const int64_t later = is_band ? std::clamp(options_.later_keys, -span, span) : 0;
    return {{-earlier, later + 1}, options_.sparse_mode != kCausal};
  }

  void read_drop_mask(const MaybeTensor& mask) {
    if (!mask) {
      // torch-npu makes no mask for a probability this close to 1.
      if (options_.keep_probability > 1 - 1e-9) return;
      refuse("dropMaskOptional is null; keepProb {} needs it", options_.keep_probability);
    }
    require_dtype(*mask, {DType::kU8});
    require_rank(*mask, 1);
    const int64_t bytes = math::mask_bytes(element_count(scores_));
    if (mask->count() < bytes) {
      refuse("dropMaskOptional has {} bytes; scores of shape {} need {}", mask->count(),
             to_string(scores_), bytes);
    }
    form_.keep_probability = options_.keep_probability;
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
    require_shape(tensor, shape_in(order_, {shape[0], shape[1], shape[2], features.shape()[3]}),
                  origin);
    return as_bnsd(tensor, order_, shape[1]);
  }

  View read_statistic(const Tensor& tensor) const {
    require_dtype(tensor, {DType::kF32});
    return sliced(broadcast_input(tensor, for_each_query(kStatisticCopies), "[B, N, S, 8]"), 3, 0,
                  1);
  }

  const FlashAttentionOptions& options_;
  HeadLayout order_;
  AttentionForm form_;
  View queries_;  // [B, N, S, D]
  View keys_;     // [B, H, T, D]
  View values_;   // [B, H, T, E]
  Dims scores_;   // [B, N, S, T]
  std::optional<View> mask_;
  std::optional<View> drop_mask_;
};

}  // namespace

void plan_flash_attention(PlanBuilder builder, const FlashAttentionOptions& options,
                          const Tensor& query, const Tensor& key, const Tensor& value,
                          const MaybeTensor& drop_mask, const MaybeTensor& mask,
                          const MaybeTensor& row_max_out, const MaybeTensor& row_sum_out,
                          const Tensor& out) {
  FlashAttention(query, key, value, drop_mask, mask, options)
      .forward(builder, row_max_out, row_sum_out, out);
}

void plan_flash_attention_backward(PlanBuilder builder, const FlashAttentionOptions& options,
                                   const Tensor& query, const Tensor& key, const Tensor& value,
                                   const Tensor& gradient, const MaybeTensor& drop_mask,
                                   const MaybeTensor& mask, const Tensor& row_max,
                                   const Tensor& row_sum, const Tensor& output,
                                   const Tensor& grad_query, const Tensor& grad_key,
                                   const Tensor& grad_value) {
  FlashAttention(query, key, value, drop_mask, mask, options)
      .backward(builder, gradient, row_max, row_sum, output, grad_query, grad_key, grad_value);
}

}  // namespace foothill::ops
