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

}  // namespace foothill::ops
