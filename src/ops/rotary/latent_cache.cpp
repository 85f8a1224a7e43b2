// The cache of multi-head latent attention: a normalised latent, and a rotated part of the key.
#include <array>

#include "base/arithmetic.h"
#include "ops/cache/stores.h"
#include "ops/common/token_indices.h"
#include "ops/rotary/head_steps.h"

namespace foothill::ops {
namespace {

constexpr int64_t kNzChunkBytes = 32;

struct CacheMode {
  std::string_view name;
  bool is_paged;
  bool indexes_blocks;  // There is an index for each block of a sequence, not for each token.
  bool is_nz;
};

constexpr std::array<CacheMode, 6> kCacheModes{{{"Norm", false, false, false},
                                                {"PA", true, false, false},
                                                {"PA_BNSD", true, false, false},
                                                {"PA_NZ", true, false, true},
                                                {"PA_BLK_BNSD", true, true, false},
                                                {"PA_BLK_NZ", true, true, true}}};

CacheMode find_cache_mode(std::string_view name) {
  for (const CacheMode& mode : kCacheModes) {
    if (mode.name == name) return mode;
  }
  refuse(R"(cacheModeOptional is "{:.32}"; it must be Norm, PA, PA_BNSD, PA_NZ, PA_BLK_BNSD or )"
         "PA_BLK_NZ",
         name);
}

// In these three, the rows are [B, S, N, D].
void store_by_sequence(PlanBuilder builder, const Tensor& cache, const Tensor& index,
                       const View& rows) {
  const Dims& shape = rows.shape();
  const int64_t length = cache.shape()[2];
  require_shape(cache, {shape[0], shape[2], length, shape[3]}, "[batch, heads, length, features]");
  require_shape(index, {shape[0], shape[1]}, "a position for each token of each sequence");
  add_range_check(builder, index, {length}, NegativeIndex::kIsPadding);
  if (rows.count() == 0) return;
  const View places = builder.empty(DType::kI64, {shape[0], shape[1], 2});
  builder.store(selected(places, 2, 0), index);
  builder.store(selected(places, 2, 1), builder.arange({shape[0], 1}));
  add_row_store(builder, with_dim_moved(cache, 2, 0), places, rows);
}

// A slot for each token, from an index that names any slot of each block.
View slots_in_blocks(PlanBuilder builder, const Tensor& cache, const Tensor& index,
                     const View& rows) {
  const int64_t batch = rows.shape()[0];
  const int64_t length = rows.shape()[1];
  const int64_t block_size = cache.shape()[1];
  if (block_size == 0) refuse("{} has blocks of 0 slots; they must have at least 1", cache.name);
  const int64_t pages = ceil_div(length, block_size);
  require_shape(index, {batch * pages}, "an entry for each block of each sequence");
  add_range_check(builder, index, {cache.shape()[0] * block_size}, NegativeIndex::kIsPadding);

  builder = builder.in(DType::kI64);
  const View size = constant(block_size);
  const View position = builder.arange({length});
  const View named = builder.add_temporary(GatherSlices{1}, DType::kI64, {batch, length},
                                           split(index, 0, batch, pages),
                                           builder.map(Formula::kFloorDiv, {position, size}));
  // Any padding becomes the block -1, all of whose slots are negative.
  const View block = builder.map(Formula::kFloorDiv,
                                 {builder.map(Formula::kClampMin, {named}, {/*lowest=*/-1}), size});
  const View offset = builder.map(Formula::kRemainder, {position, size});
  return builder.flatten(builder.map(Formula::kAddcmul, {offset, block, size}, {/*factor=*/1}));
}

void store_paged(PlanBuilder builder, const CacheMode& mode, const Tensor& cache,
                 const Tensor& index, const View& rows) {
  const int64_t blocks = cache.shape()[0];
  const int64_t block_size = cache.shape()[1];
  const int64_t tokens = rows.shape()[0] * rows.shape()[1];
  const int64_t heads = rows.shape()[2];
  const int64_t size = rows.shape()[3];
  require_shape(cache, {blocks, block_size, heads, size}, "[blocks, block size, heads, features]");
  const int64_t width = kNzChunkBytes / size_of(cache.dtype);
  if (mode.is_nz && size % width != 0) {
    refuse("{} has {} features; in the mode {} they must be a multiple of {}", cache.name, size,
           mode.name, width);
  }
  if (!mode.indexes_blocks) require_shape(index, {tokens}, "a slot for each token");
  const View slots =
      mode.indexes_blocks ? slots_in_blocks(builder, cache, index, rows) : View(index);
  const auto store = [&](const View& by_slot) {
    add_paged_store(builder, by_slot, slots, builder.reshape(rows, shape_of_rows(by_slot, tokens)));
  };
  if (!mode.is_nz) return store(cache);
  builder.update_reshaped(cache, {blocks, heads * size / width, block_size, width},
                          [&](const View& chunked) { store(transposed(chunked, 1, 2)); });
}

View tokens_first(const View& view) { return transposed(view, 1, 2); }

}  // namespace

void plan_latent_cache(PlanBuilder builder, const CacheArguments& keys,
                       const CacheArguments& latents, const MaybeTensor& value, const Tensor& kv,
                       const Tensor& gamma, const Tensor& cos, const Tensor& sin,
                       const Tensor& index, double epsilon,
                       const std::optional<std::string_view>& cache_mode, bool writes_outputs) {
  const CacheMode mode = find_cache_mode(cache_mode.value_or("Norm"));
  require_norm_epsilon(epsilon);
  require_rank(kv, 4);
  require_rank(gamma, 1);
  require_rank(cos, 4);
  require_same_dtype(gamma, kv);
  require_same_dtype(cos, kv);
  require_like(sin, cos);
  require_pairs(cos, Pairing::kNeighboursToHalves);
  const int64_t normalized = gamma.count();
  const int64_t turned = cos.shape().back();
  require_shape(kv, with_features(kv.shape(), value ? normalized : normalized + turned),
                value ? "gamma's last size" : "the last sizes of gamma and cos together");
  if (value && turned > normalized) {
    refuse("cos has {} features; it must have at most gamma's {}", turned, normalized);
  }

  const auto fill = [&](const HeadSteps& steps, const CacheArguments& target, const View& source) {
    std::optional<View> out;
    if (target.out) {
      require_same_dtype(*target.out, kv);
      require_shape(*target.out, source.shape(), "that of what its cache gets");
      if (writes_outputs) out = tokens_first(*target.out);
    }
    require_rank(target.cache, 4);
    const View rows = steps.rows_for_cache(builder, target, kv, out, tokens_first(source));
    if (mode.is_paged) return store_paged(builder, mode, target.cache, index, rows);
    store_by_sequence(builder, target.cache, index, rows);
  };
  const Dims angle_shape = with_features(kv.shape(), turned);
  HeadSteps key_steps;
  key_steps.cos = tokens_first(broadcast_input(cos, angle_shape, "kv's tokens"));
  key_steps.sin = tokens_first(broadcast(sin, angle_shape));
  key_steps.pairing = Pairing::kNeighboursToHalves;
  HeadSteps latent_steps;
  HeadSteps& with_norm = value ? key_steps : latent_steps;
  with_norm.gamma = gamma;
  with_norm.epsilon = epsilon;
  if (!value) {
    fill(key_steps, keys, features(kv, normalized, turned));
    return fill(latent_steps, latents, features(kv, 0, normalized));
  }
  require_same_dtype(*value, kv);
  require_rank(*value, 4);
  require_shape(*value, with_features(kv.shape(), value->shape().back()), "kv's tokens");
  fill(key_steps, keys, kv);
  fill(latent_steps, latents, *value);
}

}  // namespace foothill::ops
