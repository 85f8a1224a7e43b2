// The caches of keys and values. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <optional>
#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// paged.cpp
// Row t of rows [T, ...] goes to slot slots[t] of cache [blocks, block size, ...]. A negative slot
// is padding. This one checks its dtypes too.
void plan_store_in_cache(PlanBuilder builder, const Tensor& rows, const Tensor& slots,
                         const Tensor& cache);
void plan_scatter_paged(PlanBuilder builder, const Tensor& rows, const Tensor& cache,
                        const Tensor& slots, const std::optional<std::string_view>& cache_mode);
void plan_scatter_paged_pair(PlanBuilder builder, const Tensor& key, const Tensor& key_cache,
                             const Tensor& slots, const Tensor& value, const Tensor& value_cache,
                             const std::optional<std::string_view>& cache_mode,
                             const std::optional<std::string_view>& scatter_mode);
void plan_gather_paged(PlanBuilder builder, const Tensor& key_cache, const Tensor& value_cache,
                       const Tensor& block_tables, const Tensor& lengths, const Tensor& key,
                       const Tensor& value, const MaybeTensor& offsets,
                       const std::optional<std::string_view>& cache_mode, bool are_ends);

// runs.cpp
void plan_scatter_update(PlanBuilder builder, const Tensor& data, const Tensor& indices,
                         const Tensor& updates, int64_t axis);
void plan_quant_scatter(PlanBuilder builder, const Tensor& self, const Tensor& indices,
                        const Tensor& updates, const Tensor& scales, const MaybeTensor& zero_points,
                        int64_t axis, int64_t quant_axis, int64_t reduction,
                        const std::optional<std::string_view>& round_mode = std::nullopt);
void plan_scatter_list(PlanBuilder builder, const Tensors& list, const Tensor& indices,
                       const Tensor& updates, const MaybeTensor& mask,
                       const std::optional<std::string_view>& reduce, int64_t axis);

// advance_step.cpp
// What a step of decoding reads, and what AdvanceStep prepares for the next one.
struct StepInputs {
  const Tensor& tokens;
  const Tensor& positions;
  const Tensor& lengths;
  const Tensor& slots;
};
void plan_advance_step(PlanBuilder builder, const StepInputs& step, const Tensor& sampled,
                       const Tensor& block_tables, int64_t sequences, int64_t queries,
                       int64_t block_size);
void plan_advance_speculative_step(PlanBuilder builder, const StepInputs& step,
                                   const Tensor& sampled, const Tensor& block_tables,
                                   const Tensor& drafts, const Tensor& accepted, int64_t sequences,
                                   int64_t queries, int64_t block_size);

}  // namespace foothill::ops
