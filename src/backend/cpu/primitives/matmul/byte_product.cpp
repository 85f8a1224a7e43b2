// Each sum is a dot product of a row of a, widened to 16 bits, with a column of b's bytes.
#include "backend/cpu/primitives/matmul/byte_product.h"

#include <cstring>

#include "backend/cpu/memory.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

// A cache line of each of b's rows. Such a block stays in the second-level cache.
constexpr int64_t kBlockColumns = 64;
constexpr int64_t kSlabBytes = 2 * kMiB;
constexpr int64_t kFewestSlabRows = 48;
constexpr int64_t kMostSlabRows = 768;

// With up to this many rows, turning a b with adjacent columns would cost more than it saves.
constexpr int64_t kMostRowsInPlace = 12;
constexpr int64_t kColumnsInPlace = 2048;

bool is_read_in_place(const Product& product) {
  return product.b.column_stride == 1 && product.m <= kMostRowsInPlace;
}

// The number of columns is a multiple of kBlockColumns.
void multiply_in_place(const Kernels& kernels, const Product& slab) {
  const Scratch sums(slab.m * kColumnsInPlace * size_of(DType::kI32));
  for (int64_t first = 0; first < slab.n; first += kColumnsInPlace) {
    Product part = slab.columns(first, std::min(first + kColumnsInPlace, slab.n));
    const Block out = std::exchange(part.out, dense_block(sums.as<int32_t>(), part.n));
    kernels.matmul->dot_bytes(part);
    copy_block(kernels, out, part.out, {part.m, part.n});
  }
}

void multiply_columns(const Kernels& kernels, Product slab) {
  const bool turns = slab.b.row_stride != 1 && slab.k > 1;
  if (turns && is_read_in_place(slab)) {
    const int64_t whole = slab.n - slab.n % kBlockColumns;
    multiply_in_place(kernels, slab.columns(0, whole));
    if (whole == slab.n) return;
    slab = slab.columns(whole, slab.n);
  }
  const int64_t pitch = padded_pitch(slab.k, DType::kI8);
  const Scratch columns(turns ? kBlockColumns * pitch : 0);
  const Scratch sums(slab.m * kBlockColumns * size_of(DType::kI32));
  for (int64_t first = 0; first < slab.n; first += kBlockColumns) {
    Product part = slab.columns(first, std::min(first + kBlockColumns, slab.n));
    const Block out = std::exchange(part.out, dense_block(sums.as<int32_t>(), kBlockColumns));
    if (turns) {
      const Block turned = dense_block(columns.as<int8_t>(), pitch);
      copy_block(kernels, turned, part.b.transposed(), {part.n, part.k});
      part.b = turned.transposed();
    }
    kernels.matmul->dot_bytes(part);
    copy_block(kernels, out, part.out, {part.m, part.n});
  }
}

}  // namespace

void multiply_bytes(const Machine& machine, const Product& product) {
  if (product.m == 0 || product.n == 0) return;
  // Repeated elements can make k larger than any memory, and then the allocation fails.
  const int64_t pitch =
      padded_pitch(round_up(std::min(product.k, kMaxSpanBytes / 4096), kByteStep), DType::kI16);
  const int64_t rows =
      std::min(product.m, std::clamp(kSlabBytes / (2 * pitch + 1), kFewestSlabRows, kMostSlabRows));
  const Scratch widened(rows * pitch * size_of(DType::kI16));
  for (int64_t row = 0; row < product.m; row += rows) {
    Product slab = product.rows(row, std::min(row + rows, product.m));
    const Block a = dense_block(widened.as<int16_t>(), pitch);
    if (slab.k > 0) copy_block(machine.kernels, a, slab.a, {slab.m, slab.k});
    for (int64_t r = 0; r < slab.m; ++r) {
      std::fill_n(widened.as<int16_t>() + r * pitch + slab.k, pitch - slab.k, 0);
    }
    slab.a = a;
    // Memory streams only along long parts of b's rows.
    const int64_t unit =
        is_read_in_place(slab)
            ? std::min(round_up(ceil_div(slab.n, machine.pool.threads()), kBlockColumns),
                       kColumnsInPlace)
            : kBlockColumns;
    machine.pool.parallel_for(ceil_div(slab.n, unit), grain_for_products(2 * slab.m * unit, slab.k),
                              [&](int64_t begin, int64_t end) {
                                multiply_columns(
                                    machine.kernels,
                                    slab.columns(begin * unit, std::min(end * unit, slab.n)));
                              });
  }
}

}  // namespace foothill::cpu
