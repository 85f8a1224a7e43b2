#include "bindings/atb/operations.h"

#include "math/formula_list.h"
#include "ops/attention/heads.h"
#include "ops/cache/planners.h"
#include "ops/common/quantize.h"

namespace foothill::atb_binding {
namespace {

using namespace ops;
using Sequences = AttentionForm::Sequences;

constexpr DTypeSet kCacheTypes = kFloatsUpTo32 | DTypeSet{DType::kI8};

// The names are those of the vendor's parameters.
void require_modes(const char* operation,
                   std::initializer_list<std::tuple<const char*, int64_t, int64_t>> modes) {
  for (const auto& [name, value, wanted] : modes) {
    if (value == wanted) continue;
    fail({Misuse::Kind::kMissingMode, name}, ACLNN_ERR_PARAM_INVALID,
         "{} has {} {}; Foothill lacks that mode, so it must be {}", operation, name, value,
         wanted);
  }
}

[[noreturn]] void refuse_operation(const char* name) {
  fail({Misuse::Kind::kMissingOperator, name}, ACL_ERROR_FEATURE_UNSUPPORTED,
       "Foothill lacks the ATB operation {}", name);
}

View token_heads(const Tensor& tensor, int64_t tokens, int64_t heads, int64_t size) {
  if (tensor.count() != tokens * heads * size) {
    refuse("{} has shape {}; it must hold {} tokens with whole heads of size {}", tensor.name,
           to_string(tensor.shape()), tokens, size);
  }
  return reshaped(tensor, {tokens, heads, size}).value();
}

// Each head is cut into `pieces`, whose halves turn. Pieces of two elements are neighbours.
void rotate(PlanBuilder builder, const Tensor& x, const Tensor& cos, const Tensor& sin,
            int64_t pieces, const Tensor& out) {
  require_like(out, x);
  if (cos.dtype != DType::kF32) require_same_dtype(cos, x);
  if (x.count() == 0) return;
  const int64_t tokens = cos.shape()[0];
  const int64_t size = cos.shape()[1];
  const int64_t heads = x.count() / std::max<int64_t>(cos.count(), 1);
  const bool interleaved = 2 * pieces == size;
  const auto cut = [&](const View& view) {
    return interleaved ? view : split(view, 2, pieces, size / pieces);
  };
  builder.add(Rotate{interleaved}, cut(token_heads(out, tokens, heads, size)),
              cut(token_heads(x, tokens, heads, size)), cut(unsqueezed(cos, 1, heads)),
              cut(unsqueezed(sin, 1, heads)));
}

// [T, heads, size] or [T, heads * size], as Attention's one batch member.
View packed_heads(const Tensor& tensor, int64_t heads, const char* heads_name) {
  require_rank(tensor, 2, 3);
  return input_heads(with_view(tensor, unsqueezed(tensor, 0)),
                     tensor.rank() == 2 ? HeadLayout::kBSH : HeadLayout::kBSND, heads, heads_name);
}

// The keys and values are [batch or blocks, H, rows, size].
Step& add_attention(PlanBuilder builder, const Tensor& query, int64_t heads, const View& keys,
                    const View& values, double scale, Sequences sequences, const Tensor& out) {
  require_same_dtype(out, query);
  const View queries = packed_heads(query, heads, "headNum");
  const View results = packed_heads(out, heads, "headNum");
  const Dims& shape = keys.shape();
  if (keys.dtype != query.dtype || values.dtype != query.dtype || heads % shape[1] != 0 ||
      shape[3] != queries.shape()[3] ||
      values.shape() != Dims{shape[0], shape[1], shape[2], results.shape()[3]} ||
      results.shape()[2] != queries.shape()[2]) {
    refuse(
        "query, key, value and out, with heads first, are {}, {}, {} and {}; their dtypes, tokens "
        "and head sizes must agree, and kvHeadNum must divide headNum",
        to_string(queries.shape()), to_string(shape), to_string(values.shape()),
        to_string(results.shape()));
  }
  const AttentionForm form{.scale = scale,
                           .sequences = std::make_shared<Sequences>(std::move(sequences))};
  return builder.add(Attention{form}, results, queries, keys, values);
}

int64_t key_heads_of(int32_t heads, int32_t key_heads) {
  require_head_count(heads, "headNum");
  if (key_heads != 0) require_head_count(key_heads, "kvHeadNum");
  return key_heads != 0 ? key_heads : heads;
}

}  // namespace

Recipe recipe_for(const atb::infer::LinearParam& linear) {
  constexpr const char* kName = "LinearOperation";
  require_modes(kName, {{"enAccum", linear.accumulates, 1}, {"hasBias", linear.has_bias, 0}});
  return {kName, 3, 1, [linear](PlanBuilder builder, Pack& pack) {
            const Tensor x = pack.input(0, "x", kFloat16Types);
            const Tensor weight = pack.input(1, "weight", {x.dtype});
            const Tensor sums = pack.updated(0, 2, "accum", {DType::kF32});
            require_rank(x, 2);
            require_rank(weight, 2);
            const View a = linear.transposes_x ? matrices_transposed(x) : View(x);
            const View b = linear.transposes_weight ? matrices_transposed(weight) : View(weight);
            if (a.shape()[1] != b.shape()[0]) {
              refuse("x has shape {} and weight has shape {}; their inner sizes must agree",
                     to_string(x.shape()), to_string(weight.shape()));
            }
            require_shape(sums, {a.shape()[0], b.shape()[1]}, "the product's shape");
            builder.store(sums, Formula::kAdd, {sums, builder.matmul(a, b)});
          }};
}

Recipe recipe_for(const atb::infer::RopeParam& rope) {
  constexpr const char* kName = "RopeOperation";
  require_modes(kName, {{"cosFormat", rope.cos_format, 0}});
  return {kName, 5, 2, [parts = rope.rotary_coefficient](PlanBuilder builder, Pack& pack) {
            const Tensor query = pack.input(0, "query", kFloatsUpTo32);
            const Tensor key = pack.input(1, "key", kFloatsUpTo32);
            const Tensor cos = pack.input(2, "cos", kFloatsUpTo32);
            const Tensor sin = pack.input(3, "sin", kFloatsUpTo32);
            require_rank(cos, 2);
            require_like(sin, cos);
            if (parts < 2 || parts % 2 != 0 || cos.shape()[1] % parts != 0) {
              refuse("rotaryCoeff is {}; it must be even, and divide the head size, {}", parts,
                     cos.shape()[1]);
            }
            rotate(builder, query, cos, sin, parts / 2, pack.output(0, "ropeQ", kFloatsUpTo32));
            rotate(builder, key, cos, sin, parts / 2, pack.output(1, "ropeK", kFloatsUpTo32));
          }};
}

Recipe recipe_for(const atb::infer::ReshapeAndCacheParam& cache) {
  constexpr const char* kName = "ReshapeAndCacheOperation";
  const uint32_t count = cache.caches == 1 ? 1 : 2;
  require_modes(kName, {{"compressType", cache.compression, 0},
                        {"kvCacheCfg", cache.caches, count == 1 ? 1 : 0}});
  return {kName, 2 * count + 1, count, [count](PlanBuilder builder, Pack& pack) {
            const Tensor slots = pack.input(size_t{2} * count, "slotMapping", {DType::kI32});
            for (size_t i = 0; i < count; ++i) {
              const Tensor rows = pack.input(i, i == 0 ? "key" : "value", kCacheTypes);
              plan_store_in_cache(
                  builder, rows, slots,
                  pack.updated(i, count + i, i == 0 ? "keyCache" : "valueCache", kCacheTypes));
            }
          }};
}

Recipe recipe_for(const atb::infer::PagedAttentionParam& attention) {
  constexpr const char* kName = "PagedAttentionOperation";
  require_modes(kName, {{"maskType", attention.mask_type, 0},
                        {"batchRunStatusEnable", attention.has_run_status, 0},
                        {"quantType", attention.quantization, 0},
                        {"compressType", attention.compression, 0},
                        {"calcType", attention.calculation, 0},
                        {"scaleType", attention.scale_type, 0},
                        {"inputLayout", attention.layout, 0},
                        {"mlaVHeadSize", attention.latent_value_size, 0}});
  const int64_t key_heads = key_heads_of(attention.heads, attention.key_heads);
  return {kName, 5, 1, [attention, key_heads](PlanBuilder builder, Pack& pack) {
            const auto cache = [&](size_t position, const char* name) {
              return input_heads(pack.input(position, name, kFloat16Types), HeadLayout::kBSND,
                                 key_heads, "kvHeadNum");
            };
            const Tensor query = pack.input(0, "query", kFloat16Types);
            const View keys = cache(1, "keyCache");
            const View values = cache(2, "valueCache");
            const Tensor table = pack.input(3, "blockTables", {DType::kI32});
            const std::span<const int32_t> lengths = pack.lengths(4, "contextLens");
            require_rank(query, 3);
            require_rank(table, 2);
            const int64_t tokens = query.shape()[0];
            if (std::ssize(lengths) != tokens || table.shape()[0] != tokens || keys.count() == 0) {
              refuse(
                  "query has {} tokens, contextLens {} and blockTables {}; they must be as many, "
                  "and the cache must have elements",
                  tokens, lengths.size(), table.shape()[0]);
            }
            Sequences sequences;
            for (const int32_t length : lengths) {
              if (length < 0 || length > table.shape()[1] * keys.shape()[2]) {
                refuse("contextLens has {}; blockTables has room for 0 to {} keys", length,
                       table.shape()[1] * keys.shape()[2]);
              }
              const int64_t token = std::ssize(sequences);
              sequences.push_back({{token, token + 1}, {0, length}});
            }
            add_attention(builder, query, attention.heads, keys, values, attention.scale,
                          std::move(sequences), pack.output(0, "out", kFloat16Types))
                .set(Attention::kBlockTable, table);
          }};
}

Recipe recipe_for(const atb::infer::SelfAttentionParam& attention) {
  constexpr const char* kName = "SelfAttentionOperation";
  require_modes(kName, {{"calcType", attention.calculation, 3},
                        {"maskType", attention.mask_type, 0},
                        {"quantType", attention.quantization, 0},
                        {"batchRunStatusEnable", attention.has_run_status, 0},
                        {"clampType", attention.clamping, 0},
                        {"kvcacheCfg", attention.caches, 0},
                        {"scaleType", attention.scale_type, 0},
                        {"inputLayout", attention.layout, 0},
                        {"mlaVHeadSize", attention.latent_value_size, 0},
                        {"windowSize", attention.window_size, 0}});
  const int64_t key_heads = key_heads_of(attention.heads, attention.key_heads);
  return {kName, 4, 1, [attention, key_heads](PlanBuilder builder, Pack& pack) {
            const Tensor query = pack.input(0, "query", kFloat16Types);
            const View keys =
                packed_heads(pack.input(1, "key", kFloat16Types), key_heads, "kvHeadNum");
            const View values =
                packed_heads(pack.input(2, "value", kFloat16Types), key_heads, "kvHeadNum");
            require_rank(query, 2, 3);
            const int64_t tokens = std::min(query.shape()[0], keys.shape()[2]);
            Sequences sequences;
            Range rows;
            for (const int32_t length : pack.lengths(3, "seqLen")) {
              rows = {rows.end, rows.end + length};
              if (length < 0 || rows.end > tokens) {
                refuse("seqLen has {}; the lengths must add up to at most the {} tokens", length,
                       tokens);
              }
              sequences.push_back({rows, rows});
            }
            add_attention(builder, query, attention.heads, keys, values,
                          double{attention.scale} * attention.query_scale, std::move(sequences),
                          pack.output(0, "out", kFloat16Types));
          }};
}

Recipe recipe_for(const atb::infer::ElewiseParam& elementwise) {
  constexpr const char* kName = "ElewiseOperation";
  require_modes(kName, {{"elewiseType", elementwise.kind, 17}});
  return {kName, 3, 1, [](PlanBuilder builder, Pack& pack) {
            const Tensor x = pack.input(0, "x", kFloat16Types);
            const View scale = broadcast_input(pack.input(1, "scale", {x.dtype}), x.shape(), "x's");
            const Tensor offset = pack.input(2, "offset", {DType::kI8});
            const Tensor out = pack.output(0, "y", {DType::kI8});
            require_same_shape(out, x);
            // The offset is added after rounding, which matters at a tie.
            builder.fuse([&](Fusion& fusion) {
              Fusion::Value y =
                  fusion.map(Formula::kRound,
                             {fusion.map(Formula::kDiv, {fusion.load(x), fusion.load(scale)})});
              if (offset.count() > 0) {
                y = fusion.map(Formula::kAdd,
                               {y, fusion.load(broadcast_input(offset, x.shape(), "x's"))});
              }
              fusion.store(out, fusion.map(Formula::kRoundSaturated, {y},
                                           {kInt8Range.lowest, kInt8Range.highest}));
            });
          }};
}

Recipe recipe_for(const atb::infer::RmsNormParam& /*norm*/) { refuse_operation("RmsNorm"); }

Recipe recipe_for(const atb::infer::GroupTopkParam& /*top_k*/) { refuse_operation("GroupTopk"); }

}  // namespace foothill::atb_binding
