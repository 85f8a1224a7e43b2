#include "ops/attention/flash_batch.h"

#include "math/dropout_mask.h"
#include "ops/common/modes.h"

namespace foothill::ops {
namespace {

HeadLayout parse_layout(const FlashCall& call) {
  using enum FlashCall::Batch;
  const std::optional<HeadLayout> order = find_layout(call.layout);
  if (order && *order <= HeadLayout::kBNSD && call.batch != kPacked) return *order;
  if (order == HeadLayout::kTND && call.batch != kPadded) return *order;
  constexpr std::array kAccepted{"BSH, SBH, BSND or BNSD", "TND", "BSH, SBH, BSND, BNSD or TND"};
  refuse(R"(inputLayout is "{:.32}"; it must be {})", call.layout,
         kAccepted[static_cast<size_t>(call.batch)]);
}

void check_options(const FlashCall& call, bool packed) {
  if (!(call.keep_probability > 0 && call.keep_probability <= 1)) {
    refuse("keepProb is {}; it must be in (0, 1]", call.keep_probability);
  }
  require_head_count(call.heads, "headNum");
  require_inner_precise(call.inner_precise);
  if (call.sparse_mode < 0 || call.sparse_mode > kPrefix) {
    refuse_mode("sparseMode", call.sparse_mode, "0 to 6");
  }
  if (packed && call.sparse_mode == kGivenPrefixMask) {
    refuse("sparseMode is 5; a packed batch needs mode 6 for a prefix");
  }
  if (call.sinks) require_shape(*call.sinks, {call.heads}, "one element for each head");
}

void add_prefixes(AttentionForm::Sequences& sequences, const Dims& prefix) {
  for (size_t i = 0; i < sequences.size(); ++i) {
    if (prefix[i] < 0 || prefix[i] > sequences[i].keys.size()) {
      refuse("prefixOptional has {} at [{}]; it must be in [0, {}]", prefix[i], i,
             sequences[i].keys.size());
    }
    sequences[i].prefix = prefix[i];
  }
}

}  // namespace

FlashBatch::FlashBatch(PlanBuilder builder, const FlashCall& call)
    : order(parse_layout(call)), form{call.scale} {
  check_options(call, is_packed(order));
  read_heads(call);
  read_sequences(call);
  read_mask(call);
  read_bias(builder, call);
  read_drop_mask(builder, call);
}

void FlashBatch::read_heads(const FlashCall& call) {
  const Tensor& key = call.key;
  require_same_dtype(key, call.query);
  require_same_dtype(call.value, call.query);
  queries = input_heads(call.query, order, call.heads, "headNum");
  require_rank(key, call.query.rank());
  const int64_t size = queries.shape()[3];
  int64_t key_heads = key.shape()[heads_dim(order)];
  if (joins_heads(order)) key_heads = size > 0 ? key_heads / size : call.heads;
  if (key_heads == 0 || call.heads % key_heads != 0) {
    refuse("key has shape {}, and so {} heads; that must divide headNum, {}",
           to_string(key.shape()), key_heads, call.heads);
  }
  const int64_t key_count = input_heads(key, order, key_heads, "its number of heads").shape()[2];
  keys = heads_of_shape(key, order, {queries.shape()[0], key_heads, key_count, size},
                        "query's batch and head size");
  values = heads_beside(call.value, order, keys, "key's batch and length");
  scores = with_features(queries.shape(), key_count);
  Dims terms = scores;
  terms.push_back(size + values.shape()[3]);
  if (exceeds_span(terms) || exceeds_span(scores)) {
    refuse("query has shape {} and key has shape {}; their product may have at most 2^56 terms",
           to_string(call.query.shape()), to_string(key.shape()));
  }
  if (!are_both_given(call.query_rope, call.key_rope, "queryRopeOptional and keyRopeOptional")) {
    return;
  }
  require_same_dtype(*call.query_rope, call.query);
  require_same_dtype(*call.key_rope, call.query);
  query_rope = heads_beside(*call.query_rope, order, queries, "query's other sizes");
  key_rope =
      heads_of_shape(*call.key_rope, order, with_features(keys.shape(), query_rope->shape()[3]),
                     "key's sizes with queryRopeOptional's head size");
}

void FlashBatch::read_sequences(const FlashCall& call) {
  AttentionForm::Sequences sequences;
  if (is_packed(order)) {
    const Ranges rows = packed_ranges(call.query_ends, scores[2], "actualSeqQLenOptional");
    const Ranges columns = packed_ranges(call.key_ends, scores[3], "actualSeqKvLenOptional");
    if (columns.size() != rows.size()) {
      refuse(
          "actualSeqKvLenOptional has {} totals; it must have as many as "
          "actualSeqQLenOptional, {}",
          columns.size(), rows.size());
    }
    sequences = paired(rows, columns);
    scores = scores_shape(sequences, call.heads);
  } else if (is_given(call.query_ends) || is_given(call.key_ends)) {
    refuse(
        "actualSeqQLenOptional or actualSeqKvLenOptional is given; that needs the inputLayout "
        "TND, and not {}",
        call.layout);
  }
  if (call.mask && call.sparse_mode >= kGivenPrefixMask) {
    const Dims prefix = call.prefix.value_or(Dims());
    if (std::ssize(prefix) != scores[0]) {
      refuse("prefixOptional has {} lengths; sparseMode {} needs one for each of the {} sequences",
             prefix.size(), call.sparse_mode, scores[0]);
    }
    if (!is_packed(order)) sequences.assign(prefix.size(), {{0, scores[2]}, {0, scores[3]}});
    add_prefixes(sequences, prefix);
  }
  if (sequences.empty()) return;
  form.sequences = std::make_shared<const AttentionForm::Sequences>(std::move(sequences));
}

// Without a mask, no mode hides anything.
void FlashBatch::read_mask(const FlashCall& call) {
  if (!call.mask) return;
  const int64_t mode = call.sparse_mode;
  form.band = band_of(mode, call.earlier_keys, call.later_keys, scores);
  if (mode >= kCausal && mode != kGivenPrefixMask) return;
  mask = is_packed(order) ? score_terms(*call.mask, scores)
                          : broadcast_input(*call.mask, scores, "the scores' shape");
}

void FlashBatch::read_drop_mask(PlanBuilder builder, const FlashCall& call) {
  // torch-npu makes no mask for a probability this close to 1.
  if (!call.drop_mask && call.keep_probability > 1 - 1e-9) return;
  form.keep_probability = call.keep_probability;
  int64_t count = 0;
  if (form.sequences) {
    for (const auto& each : *form.sequences) {
      count += call.heads * each.queries.size() * each.keys.size();
    }
  } else {
    count = element_count(scores);
  }
  const int64_t bytes = math::mask_bytes(count);
  if (!call.drop_mask) {
    if (!call.seed) refuse("dropMaskOptional is null; keepProb {} needs it", call.keep_probability);
    drop_mask = builder.empty(DType::kU8, {bytes});
    plan_dropout_mask(builder, {count}, 1 - call.keep_probability, *call.seed,
                      with_view(call.query, *drop_mask));
    return;
  }
  require_rank(*call.drop_mask, 1);
  if (call.drop_mask->count() < bytes) {
    refuse("dropMaskOptional has {} bytes; {} scores need {}", call.drop_mask->count(), count,
           bytes);
  }
  drop_mask = sliced(*call.drop_mask, 0, 0, bytes);
}

}  // namespace foothill::ops
