// Paged caches: storing tokens in their slots, and collecting the tokens of sequences.
#include "ops/cache/planners.h"
#include "ops/cache/stores.h"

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
  require_sole_mode("scatterModeOptional", scatter_mode, "None");
  require_same_dtype(value, key);
  plan_scatter_paged(builder, key, key_cache, slots, cache_mode);
  require_rank(value, 3);
  require_shape(value, {key.shape()[0], key.shape()[1], value.shape()[2]},
                "key's tokens and heads");
  plan_scatter_paged(builder, value, value_cache, slots, cache_mode);
}

}  // namespace foothill::ops
