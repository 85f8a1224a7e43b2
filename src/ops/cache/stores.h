// The ways to write rows into a cache. They work in place, and touch only the rows that they name.
// Callers check the shapes first.
#pragma once

#include <optional>
#include <string_view>

#include "ops/common/checks.h"
#include "ops/common/modes.h"

namespace foothill::ops {

// Each tuple along the last dimension of `places` names a row. A negative first index is padding.
void add_row_store(PlanBuilder builder, const View& cache, const View& places, const View& rows);

// Row t of [T, ...] goes to slot slots[t] of [blocks, block size, ...]. A negative slot is padding.
void add_paged_store(PlanBuilder builder, const View& cache, const View& slots, const View& rows);

// Run b of [B, S, ...] goes to [batch, length, ...]: to member b from starts[b] on, or, if `starts`
// is [B, 2], to member starts[b, 0] from starts[b, 1] on.
void add_run_store(PlanBuilder builder, const View& cache, const View& starts, const View& runs);

// An NZ cache cuts each row into chunks, and keeps the same chunk of a block's rows together:
// [blocks, chunks..., block size, chunk width]. This gives [blocks, block size, chunks..., width].
// It refuses a cache whose rows do not have `row_size` elements.
View nz_cache_by_slot(const Tensor& cache, int64_t row_size);

// The shape of `count` rows of [blocks, block size, ...].
Dims shape_of_rows(const View& cache, int64_t count);

}  // namespace foothill::ops
