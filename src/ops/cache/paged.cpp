// Paged caches: storing tokens in their slots, and collecting the tokens of sequences.
#include <algorithm>
#include <numeric>

#include "ops/cache/planners.h"
#include "ops/cache/stores.h"
#include "ops/common/token_indices.h"

namespace foothill::ops {
namespace {

bool is_nz(const std::optional<std::string_view>& mode) {
  if (mode && *mode != "Norm" && *mode != "PA_NZ") {
    refuse(R"(cacheModeOptional is "{:.32}"; it must be "Norm", "PA_NZ" or null)", *mode);
  }
  return mode == "PA_NZ";
}

// The cache as [blocks, block size, ...], if it suits the rows.
View cache_by_slot(const Tensor& cache, const Tensor& rows, bool nz) {
  require_movable(rows, cache);
  require_rank(rows, 1, kUsualMaxRank - 1);
  if (nz) return nz_cache_by_slot(cache, rows.layout.dimensions(1, rows.rank()).count());
  require_rank(cache, rows.rank() + 1);
  if (shape_of_rows(cache, rows.shape()[0]) != rows.shape()) {
    refuse("{} has shape {}; it must be [blocks, block size] and then a row of {}, of shape {}",
           cache.name, to_string(cache.shape()), rows.name, to_string(rows.shape()));
  }
  return cache;
}

void store_rows(PlanBuilder builder, const Tensor& rows, const Tensor& slots, const Tensor& cache,
                bool nz) {
  const View by_slot = cache_by_slot(cache, rows, nz);
  const int64_t tokens = rows.shape()[0];
  require_dtype(slots, kIndexTypes);
  require_shape(slots, {tokens}, "a slot for each token");
  add_paged_store(builder, by_slot, slots, builder.reshape(rows, shape_of_rows(by_slot, tokens)));
}

// Where each gathered token comes from. All are i64 [T].
struct Sources {
  View block;    // Always a valid one.
  View offset;   // Within the block.
  View written;  // The token's own number, or -1 after the last sequence.
  View zeroed;   // The token's own number if the table names no block for it, and else -1.
};

Sources find_sources(PlanBuilder builder, const View& cache, const View& tables,
                     const View& lengths, const MaybeTensor& offsets, int64_t tokens) {
  const TokenPlaces places = TokenPlaces::of(builder, lengths, tokens);
  const View block_size = constant(cache.shape()[1]);
  const auto clamped = [&](const View& index, int64_t limit) {
    return builder.map(Formula::kClampBetween, {index, constant(int64_t{0}), constant(limit - 1)});
  };
  View page = builder.map(Formula::kFloorDiv, {places.position, block_size});
  if (offsets) {
    const View first = builder.map(Formula::kFloorDiv, {*offsets, block_size});
    page = builder.map(Formula::kAdd, {page, places.per_token(builder, first)});
  }
  const int64_t pages = tables.shape()[1];
  const View valid_page = clamped(page, pages);
  const View entry = builder.map(Formula::kAddcmul, {valid_page, places.sequence, constant(pages)},
                                 {/*factor=*/1});
  const View block = builder.add_temporary(Gather{}, tables.dtype, {tokens}, tables, entry);
  const View valid_block = clamped(block, cache.shape()[0]);
  const View is_missing =
      builder.map(Formula::kLogicalOr, {builder.map(Formula::kNe, {page, valid_page}),
                                        builder.map(Formula::kNe, {block, valid_block})});
  const View token = builder.arange({tokens});
  const View none = constant(int64_t{-1});
  return {valid_block, builder.map(Formula::kRemainder, {places.position, block_size}),
          builder.map(Formula::kWhere, {places.is_used, token, none}),
          builder.map(Formula::kWhere, {is_missing, token, none})};
}

// One index must name a slot, whatever the strides of the blocks and of their slots. So the two
// become one dimension, whose stride is their greatest common divisor.
View gather_slots(PlanBuilder builder, const View& cache, const Sources& sources) {
  const Dims& strides = cache.layout.strides;
  const int64_t unit = std::max<int64_t>(std::gcd(strides[0], strides[1]), 1);
  const Range reach = cache.layout.dimensions(0, 2).reach();
  View flat = selected(cache, 1, 0);
  flat.offset += reach.begin;
  flat.layout.shape[0] = (reach.size() - 1) / unit + 1;
  flat.layout.strides[0] = unit;
  const auto plus_steps = [&](const View& start, const View& count, int64_t stride) {
    return builder.map(Formula::kAddcmul, {start, count, constant(stride / unit)}, {/*factor=*/1});
  };
  const View block_start = plus_steps(constant(-reach.begin / unit), sources.block, strides[0]);
  const View index = plus_steps(block_start, sources.offset, strides[1]);
  return builder.add_temporary(GatherSlices{0}, cache.dtype, shape_of_rows(cache, index.count()),
                               flat, index);
}

void gather_rows(PlanBuilder builder, const View& out, const View& cache, const Sources& sources) {
  if (out.count() == 0) return;
  const View rows = builder.reshape(gather_slots(builder, cache, sources), out.shape());
  add_row_store(builder, rows, unsqueezed(sources.zeroed, 1), filled(0, out.shape(), out.dtype));
  add_row_store(builder, out, unsqueezed(sources.written, 1), rows);
}

void require_row_for_each(const Tensor& tensor, int64_t sequences) {
  if (tensor.shape()[0] >= sequences) return;
  refuse("{} has shape {}; its first size must be at least the number of sequences, {}",
         tensor.name, to_string(tensor.shape()), sequences);
}

}  // namespace

void plan_store_in_cache(PlanBuilder builder, const Tensor& rows, const Tensor& slots,
                         const Tensor& cache) {
  store_rows(builder, rows, slots, cache, /*nz=*/false);
}

void plan_scatter_paged(PlanBuilder builder, const Tensor& rows, const Tensor& cache,
                        const Tensor& slots, const std::optional<std::string_view>& cache_mode) {
  require_rank(rows, 3);
  store_rows(builder, rows, slots, cache, is_nz(cache_mode));
}

void plan_scatter_paged_pair(PlanBuilder builder, const Tensor& key, const Tensor& key_cache,
                             const Tensor& slots, const Tensor& value, const Tensor& value_cache,
                             const std::optional<std::string_view>& cache_mode,
                             const std::optional<std::string_view>& scatter_mode) {
  require_mode("scatterModeOptional", scatter_mode, "None");
  require_same_dtype(value, key);
  plan_scatter_paged(builder, key, key_cache, slots, cache_mode);
  require_rank(value, 3);
  require_shape(value, {key.shape()[0], key.shape()[1], value.shape()[2]},
                "key's tokens and heads");
  plan_scatter_paged(builder, value, value_cache, slots, cache_mode);
}

void plan_gather_paged(PlanBuilder builder, const Tensor& key_cache, const Tensor& value_cache,
                       const Tensor& block_tables, const Tensor& lengths, const Tensor& key,
                       const Tensor& value, const MaybeTensor& offsets,
                       const std::optional<std::string_view>& cache_mode, bool are_ends) {
  const View keys = cache_by_slot(key_cache, key, is_nz(cache_mode));
  const View values = cache_by_slot(value_cache, value, is_nz(cache_mode));
  if (keys.shape()[0] != values.shape()[0] || keys.shape()[1] != values.shape()[1]) {
    refuse("valueCache has {} blocks of {} slots; it must have keyCache's {} of {}",
           values.shape()[0], values.shape()[1], keys.shape()[0], keys.shape()[1]);
  }
  const int64_t tokens = key.shape()[0];
  if (value.shape()[0] != tokens) {
    refuse("valueRef has {} tokens; it must have keyRef's {}", value.shape()[0], tokens);
  }
  require_rank(lengths, 1);
  require_rank(block_tables, 2);
  const int64_t sequences = std::max<int64_t>(lengths.count() - (are_ends ? 1 : 0), 0);
  require_row_for_each(block_tables, sequences);
  if (offsets) {
    require_rank(*offsets, 1);
    require_row_for_each(*offsets, sequences);
  }
  if (sequences == 0 || key.count() + value.count() == 0) return;
  if (block_tables.count() == 0 || keys.shape()[0] == 0 || keys.shape()[1] == 0) {
    refuse("blockTables has shape {} and keyCache {}; to gather tokens, neither may be empty",
           to_string(block_tables.shape()), to_string(key_cache.shape()));
  }

  builder = builder.in(DType::kI64);
  View own_lengths = sliced(lengths, 0, 0, sequences);
  if (are_ends) {
    own_lengths = builder.map(Formula::kSub, {sliced(lengths, 0, 1, sequences), own_lengths});
  }
  const Sources sources = find_sources(builder, keys, block_tables, own_lengths, offsets, tokens);
  gather_rows(builder, key, keys, sources);
  gather_rows(builder, value, values, sources);
}

}  // namespace foothill::ops
