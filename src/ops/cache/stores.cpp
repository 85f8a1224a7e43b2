#include "ops/cache/stores.h"

#include "ops/common/token_indices.h"

namespace foothill::ops {
namespace {

// The cache is read back, so that no earlier write beside it can cause a copy of it.
void add_in_place(PlanBuilder builder, const ScatterSlices& scatter, const View& cache,
                  const View& tuples, const View& rows) {
  builder.add(scatter, cache, read_back(cache), tuples, rows);
}

}  // namespace

void add_row_store(PlanBuilder builder, const View& cache, const View& places, const View& rows) {
  add_in_place(builder, {.skips_negative = true}, cache, places, rows);
}

void add_paged_store(PlanBuilder builder, const View& cache, const View& slots, const View& rows) {
  const int64_t block_size = cache.shape()[1];
  const int64_t capacity = cache.shape()[0] * block_size;
  if (const std::optional<View> flat = reshaped(cache, shape_of_rows(cache, capacity))) {
    return add_in_place(builder, {.single_indices = true, .skips_negative = true}, *flat,
                        unsqueezed(slots, 1), rows);
  }
  add_range_check(builder, slots, {capacity}, NegativeIndex::kIsPadding);
  builder = builder.in(DType::kI64);
  const View places = builder.empty({slots.count(), 2});
  builder.store(selected(places, 1, 0), Formula::kFloorDiv, {slots, constant(block_size)});
  builder.store(selected(places, 1, 1), Formula::kRemainder, {slots, constant(block_size)});
  add_row_store(builder, cache, places, rows);
}

void add_run_store(PlanBuilder builder, const View& cache, const View& starts, const View& runs) {
  const int64_t count = runs.shape()[0];
  const int64_t length = runs.shape()[1];
  const int64_t start_limit = cache.shape()[1] - length + 1;
  const bool names_members = starts.rank() == 2;
  add_range_check(builder, starts,
                  names_members ? Dims{cache.shape()[0], start_limit} : Dims{start_limit},
                  NegativeIndex::kFaults);
  if (runs.count() == 0) return;
  builder = builder.in(DType::kI64);
  const View members = names_members ? selected(starts, 1, 0) : builder.arange({count});
  const View first = names_members ? selected(starts, 1, 1) : starts;
  const View places = builder.empty({count, length, 2});
  builder.store(selected(places, 2, 0), unsqueezed(members, 1));
  builder.store(selected(places, 2, 1), Formula::kAdd,
                {unsqueezed(first, 1), builder.arange({length})});
  add_in_place(builder, {}, cache, places, runs);
}

View nz_cache_by_slot(const Tensor& cache, int64_t row_size) {
  require_rank(cache, 4, 5);
  View by_slot = with_dim_moved(cache, cache.rank() - 2, 1);
  if (element_count(shape_of_rows(by_slot, 1)) != row_size) {
    refuse(
        "{} has shape {}; in the mode PA_NZ it must be [blocks, chunks, block size, chunk width], "
        "where the chunks hold the {} elements of a token",
        cache.name, to_string(cache.shape()), row_size);
  }
  return by_slot;
}

Dims shape_of_rows(const View& cache, int64_t count) {
  Dims shape{count};
  shape.append(std::span(cache.shape()).subspan(2));
  return shape;
}

}  // namespace foothill::ops
