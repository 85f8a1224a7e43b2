#include "ops/attention/inference.h"

#include "math/formula_list.h"
#include "ops/attention/inference_batch.h"
#include "ops/attention/limits.h"
#include "ops/attention/quantization.h"
#include "ops/common/quantize.h"

namespace foothill::ops {
namespace {

struct Statistics {
  View row_max;
  View row_sum;
};

class InferenceAttention {
 public:
  InferenceAttention(PlanBuilder builder, const InferenceCall& call)
      : builder_(builder), call_(call), batch_(call), form_{call.scale} {
    require_inner_precise(call.inner_precise);
    form_.sequences = batch_.sequences;
    read_mask();
    if (call.bias) bias_ = score_terms(*call.bias, batch_.scores);
    const auto& [keys, values] = batch_.caches[0];
    cache_scales_ = read_cache_scales(builder, call.cache, keys, values, call.heads);
    out_scales_ =
        read_output_scales(builder, call.out_quantization, call.out, call.heads, values.shape()[3]);
    out_ = heads_of_shape(call.out, batch_.output_order, for_each_query(values.shape()[3]),
                          "query's sizes with value's head size");
    read_sinks();
  }

  void add_steps() const {
    View queries = batch_.queries;
    // A key's scale is the same for all keys of a head, so the query can take it.
    if (cache_scales_) queries = builder_.map(Formula::kMul, {queries, cache_scales_->key.scale});
    if (batch_.query_rope) queries = joined_features(builder_, queries, *batch_.query_rope);
    std::optional<Statistics> statistics;
    if (call_.returns_lse || (cache_scales_ && cache_scales_->value.offset)) {
      statistics = {builder_.empty(for_each_query(1)), builder_.empty(for_each_query(1))};
    }
    const bool is_scaled = cache_scales_ || out_scales_;
    const View result = is_scaled ? builder_.empty(out_.shape()) : out_;
    for (size_t i = 0; i < batch_.caches.size(); ++i) attend(i, result, queries, statistics);
    if (is_scaled) store_scaled(result, statistics);
    if (call_.returns_lse) store_lse(queries, *statistics);
  }

 private:
  Dims for_each_query(int64_t columns) const {
    return with_features(batch_.queries.shape(), columns);
  }

  void read_mask() {
    const int64_t mode = call_.sparse_mode;
    if (mode < 0 || mode > kBand) refuse("sparseMode is {}; it must be in [0, 4]", mode);
    if (!call_.mask) {
      if (mode < kCausal || batch_.scores[2] <= 1) return;
      refuse("attenMaskOptional is null; sparseMode {} needs it", mode);
    }
    // Decoding without rope has no modes, but for those that the fixed triangle announces.
    const bool has_modes = !batch_.is_decoding || batch_.query_rope ||
                           (mode >= kCausal && is_fixed_triangle(*call_.mask));
    if (has_modes) form_.band = band_of(mode, call_.earlier_keys, call_.later_keys, batch_.scores);
    if (has_modes && mode >= kCausal) return;
    View mask = *call_.mask;
    if (mask.rank() == 2 && batch_.is_decoding) mask = unsqueezed(mask, 1);
    if (mask.rank() == 3) mask = unsqueezed(mask, 1);
    mask_ = score_terms(with_view(*call_.mask, mask), batch_.scores);
  }

  void read_sinks() {
    if (!call_.sinks) return;
    if (cache_scales_) {
      refuse("{} is given, and key has dtype int8; sinks need a cache of floats",
             call_.sinks->name);
    }
    require_shape(*call_.sinks, {call_.heads}, "one element for each head");
    sinks_ = builder_.cast(*call_.sinks);
  }

  void attend(size_t cache, const View& out, const View& queries,
              const std::optional<Statistics>& statistics) const {
    const bool is_whole = batch_.caches.size() == 1;
    const auto own = [&](const View& view) {
      return is_whole ? view : sliced(view, 0, static_cast<int64_t>(cache), 1);
    };
    AttentionForm form = form_;
    if (!is_whole) {
      form.sequences =
          std::make_shared<const AttentionForm::Sequences>(1, (*form_.sequences)[cache]);
    }
    const auto& [keys, values] = batch_.caches[cache];
    Step& step = builder_.add(Attention{form}, own(out), own(queries), keys, values);
    if (bias_) step.set(Attention::kBias, own(*bias_));
    if (mask_) step.set(Attention::kMask, own(*mask_));
    step.set(Attention::kKeyTail, batch_.key_rope).set(Attention::kSinks, sinks_);
    if (call_.block_table) {
      step.set(Attention::kBlockTable, sliced(*call_.block_table, 0, 0, batch_.scores[0]));
    }
    if (!statistics) return;
    step.set(Attention::kRowMax, own(statistics->row_max))
        .set(Attention::kRowSum, own(statistics->row_sum));
  }

  void store_scaled(const View& result, const std::optional<Statistics>& statistics) const {
    builder_.fuse([&](Fusion& fusion) {
      Fusion::Value x = fusion.load(result);
      if (cache_scales_) {
        const HeadScales& value = cache_scales_->value;
        if (value.offset) {
          // A row's weights add up to 1, or to 0 if it sees no key.
          const auto total = fusion.map(Formula::kSign, {fusion.load(statistics->row_sum)});
          x = fusion.map(Formula::kAffine, {total, fusion.load(*value.offset), x});
        }
        x = fusion.map(Formula::kMul, {x, fusion.load(value.scale)});
      }
      if (out_scales_) x = StaticQuant{out_scales_->scale, out_scales_->offset}(fusion, x);
      fusion.store(out_, x);
    });
  }

  void store_lse(const View& queries, const Statistics& statistics) const {
    if (!call_.lse_out) refuse("softmaxLseOutOptional is null; softmaxLseFlag needs it");
    require_dtype(*call_.lse_out, {DType::kF32});
    const HeadLayout order = is_packed(batch_.input_order) ? HeadLayout::kTND : HeadLayout::kBNSD;
    const View out = heads_of_shape(*call_.lse_out, order, for_each_query(1),
                                    "one element for each query and head");
    // The key's offset moves all scores of a row alike, so nothing else has needed it.
    std::optional<View> shift;
    if (cache_scales_ && cache_scales_->key.offset) {
      shift = builder_.sum(
          builder_.map(Formula::kMulScaled, {queries, *cache_scales_->key.offset}, {call_.scale}));
    }
    builder_.fuse([&](Fusion& fusion) {
      const auto log_sum = fusion.map(Formula::kLog, {fusion.load(statistics.row_sum)});
      auto lse = fusion.map(Formula::kAdd, {fusion.load(statistics.row_max), log_sum});
      if (shift) lse = fusion.map(Formula::kAdd, {lse, fusion.load(*shift)});
      fusion.store(out, lse);
    });
  }

  PlanBuilder builder_;
  const InferenceCall& call_;
  InferenceBatch batch_;
  AttentionForm form_;
  View out_;  // [B, N, S, E]
  std::optional<View> bias_;
  std::optional<View> mask_;
  std::optional<View> sinks_;
  std::optional<CacheScales> cache_scales_;
  std::optional<HeadScales> out_scales_;
};

}  // namespace

void plan_inference_attention(PlanBuilder builder, const InferenceCall& call) {
  InferenceAttention(builder, call).add_steps();
}

}  // namespace foothill::ops
