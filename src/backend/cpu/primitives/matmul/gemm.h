// The general matrix product, for any strides and dtypes. It packs one factor into panels, and
// reads the other where it lies if it can. An element's value does not depend on m, on n or on
// where it lies, so callers may cut a product along those as they like.
#pragma once

#include "backend/cpu/machine.h"
#include "backend/cpu/tables/matmul.h"

namespace foothill::cpu {

// With `accumulate`, the product is added to out, and has no bias. The sums are of type `computed`:
// f32, f64, i64, c64 or c128. out must not overlap a or b. It does not use the pool.
void multiply_serially(const Kernels& kernels, DType computed, const Product& product,
                       bool accumulate = false);

// The same bits, from all of the pool's threads.
void multiply(const Machine& machine, DType computed, const Product& product,
              bool accumulate = false);

// Fewer multiplications than this are not worth handing to another thread.
inline constexpr int64_t kProductGrain = 64 * kKiB;

// The grain for parallel_for, if each item is a product of these sizes.
inline int64_t grain_for_products(int64_t elements, int64_t k) {
  return ceil_div(kProductGrain, std::clamp<int64_t>(elements, 1, kProductGrain) *
                                     std::clamp<int64_t>(k, 1, kProductGrain));
}

// Shares the columns of a product with few rows, which streams its weights from memory. Each new
// piece starts its streams cold, so the pieces are few. They are whole cache lines of the output.
void share_columns(ThreadPool& pool, const Product& product, FunctionRef<void(Range)> work);

}  // namespace foothill::cpu
