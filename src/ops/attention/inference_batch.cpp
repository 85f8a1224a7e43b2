#include "ops/attention/inference_batch.h"
#include "ops/common/modes.h"

namespace foothill::ops {
namespace {

using Phase = InferenceCall::Phase;

// A name with an underscore gives the inputs' layout, and then the output's.
constexpr std::array<std::string_view, 14> kLayouts{
    "BSH",      "BSND",      "BNSD",     "NSD",       "TND",       "NTD",     "BNSD_BSND",
    "BSH_BNSD", "BSND_BNSD", "BSH_NBSD", "BSND_NBSD", "BNSD_NBSD", "TND_NTD", "NTD_TND"};

std::string_view checked_layout(std::string_view name) {
  if (std::ranges::find(kLayouts, name) != kLayouts.end()) return name;
  refuse(R"(inputLayout is "{:.32}"; it must be BSH, BSND, BNSD, NSD, TND, NTD, BNSD_BSND, )"
         "BSH_BNSD, BSND_BNSD, BSH_NBSD, BSND_NBSD, BNSD_NBSD, TND_NTD or NTD_TND",
         name);
}

int64_t key_head_count(const InferenceCall& call) {
  if (call.key_heads == 0) return call.heads;
  if (call.key_heads < 0 || call.heads % call.key_heads != 0) {
    refuse("numKeyValueHeads is {}; it must divide numHeads, {}, or be 0 for as many",
           call.key_heads, call.heads);
  }
  return call.key_heads;
}

void check_lists(const InferenceCall& call, int64_t batch) {
  const int64_t count = std::ssize(call.keys);
  const bool may_be_several = !call.block_table && !call.key_rope;
  if (count != 1 && (count == 0 || count != batch || !may_be_several)) {
    refuse(
        "key lists {} tensors; it must list one, or, without paging and rope, one for each "
        "member of the batch of {}",
        count, batch);
  }
  if (call.values.size() != call.keys.size()) {
    refuse("value lists {} tensors; it must list as many as key, {}", call.values.size(), count);
  }
}

// How many keys each row of the block table has room for.
int64_t paged_capacity(const InferenceCall& call, int64_t page_size, int64_t sequences) {
  const Tensor& table = *call.block_table;
  if (call.block_size != page_size || page_size == 0) {
    refuse("blockSize is {}; it must be positive, and the length of key's blocks, {}",
           call.block_size, page_size);
  }
  require_rank(table, 2);
  if (table.shape()[0] < sequences) {
    refuse("{} has shape {}; it must have a row for each of the {} sequences", table.name,
           to_string(table.shape()), sequences);
  }
  return size_product(table.shape()[1], page_size, table.name);
}

}  // namespace

InferenceBatch::InferenceBatch(const InferenceCall& call)
    : input_order(*find_layout(checked_layout(call.layout).substr(0, call.layout.find('_')))),
      output_order(*find_layout(call.layout.substr(call.layout.find('_') + 1))) {
  require_head_count(call.heads, "numHeads");
  queries = input_heads(call.query, input_order, call.heads, "numHeads");
  const int64_t batch = queries.shape()[0];
  const int64_t length = queries.shape()[2];
  const bool packed = is_packed(input_order);
  is_decoding = call.phase != Phase::kPrompt && !packed && length == 1;
  if (call.phase == Phase::kDecoding && !is_decoding) {
    refuse("query has shape {} in the inputLayout {}; it must have one query for each sequence",
           to_string(call.query.shape()), call.layout);
  }
  read_caches(call);
  read_rope(call);

  const MaybeDims& lengths = is_decoding ? MaybeDims() : call.query_lengths;
  if (!packed && !call.block_table && caches.size() == 1 && !is_given(lengths) &&
      !is_given(call.key_lengths)) {
    scores = with_features(queries.shape(), caches[0].keys.shape()[2]);
    return;
  }
  constexpr const char* kName = "actualSeqLengthsOptional";
  const Ranges rows =
      packed ? packed_ranges(lengths, length, kName) : padded_ranges(lengths, batch, length, kName);
  sequences = std::make_shared<const AttentionForm::Sequences>(
      paired(rows, key_ranges(call, std::ssize(rows))));
  scores = scores_shape(*sequences, call.heads);
}

HeadLayout InferenceBatch::cache_order(const InferenceCall& call, const Tensor& cache) const {
  if (!call.block_table) return input_order;
  if (cache.rank() == 5) {
    refuse_mode(cache.name, "a cache of shape " + to_string(cache.shape()),
                "of rank 3 or 4, not NZ");
  }
  return cache.rank() == 3 ? HeadLayout::kBSH : HeadLayout::kBNSD;
}

void InferenceBatch::read_caches(const InferenceCall& call) {
  const int64_t key_heads = key_head_count(call);
  check_lists(call, queries.shape()[0]);
  for (size_t i = 0; i < call.keys.size(); ++i) {
    const Tensor& key = call.keys[i];
    const Tensor& value = call.values[i];
    require_same_dtype(key, call.keys[0].dtype == DType::kI8 ? call.keys[0] : call.query);
    require_same_dtype(value, key);
    const HeadLayout order = cache_order(call, key);
    Dims shape = input_heads(key, order, key_heads, "numKeyValueHeads").shape();
    if (!call.block_table) shape[0] = call.keys.size() == 1 ? queries.shape()[0] : 1;
    shape[3] = queries.shape()[3];
    const View keys = heads_of_shape(key, order, shape, "query's batch and head size");
    const View values =
        i == 0 ? heads_beside(value, cache_order(call, value), keys, "key's batch and length")
               : heads_of_shape(value, order, with_features(shape, caches[0].values.shape()[3]),
                                "key's length and the first value's head size");
    caches.push_back({keys, values});
  }
}

void InferenceBatch::read_rope(const InferenceCall& call) {
  if (!are_both_given(call.query_rope, call.key_rope, "queryRopeOptional and keyRopeOptional")) {
    return;
  }
  require_same_dtype(*call.query_rope, call.query);
  require_same_dtype(*call.key_rope, call.keys[0]);
  query_rope = heads_beside(*call.query_rope, input_order, queries, "query's other sizes");
  key_rope = heads_of_shape(*call.key_rope, cache_order(call, *call.key_rope),
                            with_features(caches[0].keys.shape(), query_rope->shape()[3]),
                            "key's sizes with queryRopeOptional's head size");
}

Ranges InferenceBatch::key_ranges(const InferenceCall& call, int64_t count) const {
  const char* name =
      call.phase == Phase::kDecoding ? "actualSeqLengthsOptional" : "actualSeqLengthsKvOptional";
  const int64_t rows = caches[0].keys.shape()[2];
  if (call.block_table) {
    if (!is_given(call.key_lengths)) refuse("{} is null or empty; a paged cache needs it", name);
    return padded_ranges(call.key_lengths, count, paged_capacity(call, rows, count), name);
  }
  if (is_packed(input_order)) {
    Ranges ranges = packed_ranges(call.key_lengths, rows, name);
    if (std::ssize(ranges) != count) {
      refuse("{} has {} totals; it must have as many as actualSeqLengthsOptional, {}", name,
             ranges.size(), count);
    }
    return ranges;
  }
  if (caches.size() == 1) return padded_ranges(call.key_lengths, count, rows, name);
  Ranges ranges = padded_ranges(call.key_lengths, count, kMaxSpanBytes, name);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t own = caches[i].keys.shape()[2];
    if (!is_given(call.key_lengths)) ranges[i].end = own;
    if (ranges[i].end > own) {
      refuse("{} has {} for sequence {}; it must be in [0, {}]", name, ranges[i].end, i, own);
    }
  }
  return ranges;
}

}  // namespace foothill::ops
