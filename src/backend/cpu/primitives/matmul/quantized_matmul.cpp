#include <atomic>
#include <optional>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/matmul/method.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

using Packing = QuantizedMatmul::Packing;

// b is the weight, as bytes.
struct QuantizedProduct : Product {
  Packing packing;
  int64_t group;
  Block scale;
  std::optional<Block> offset;
};

// Weights of any layout, as floats

constexpr BlockShape kDequantized{256, 128};

// Turns bytes that each hold two rows into a byte for each element.
void split_nibbles(const Block& out, const Block& in, BlockShape shape) {
  for (int64_t row = 0; row < shape.rows; ++row) {
    const auto* from = reinterpret_cast<const int8_t*>(in.at(row / 2, 0).data);
    auto* to = reinterpret_cast<int8_t*>(out.at(row, 0).data);
    const int shift = row % 2 == 0 ? 4 : 0;
    for (int64_t i = 0; i < shape.columns; ++i) {
      to[i * out.column_stride] =
          static_cast<int8_t>(static_cast<int8_t>(from[i * in.column_stride] << shift) >> 4);
    }
  }
}

// The block of this shape at (first, column), with rows kDequantized.columns apart.
void dequantize(const Kernels& kernels, float* out, const QuantizedProduct& product, int64_t first,
                int64_t column, BlockShape shape) {
  const auto as_block = [](float* data) {
    return Block{reinterpret_cast<std::byte*>(data), DType::kF32, kDequantized.columns, 1};
  };
  const Scratch bytes(kDequantized.count());
  Block weights{bytes.data(), DType::kI8, kDequantized.columns, 1};
  switch (product.packing) {
    case Packing::kBytes: weights = product.b.at(first, column); break;
    case Packing::kNibblesAlongK:
      split_nibbles(weights, product.b.at(first / 2, column), shape);
      break;
    case Packing::kNibblesAlongN:
      split_nibbles(weights.transposed(), product.b.at(first, column / 2).transposed(),
                    shape.transposed());
      break;
  }
  copy_block(kernels, as_block(out), weights, shape);

  std::array<float, kDequantized.columns> scales;
  std::array<float, kDequantized.columns> offsets{};
  for (int64_t row = 0; row < shape.rows;) {
    const int64_t group = (first + row) / product.group;
    copy_block(kernels, as_block(scales.data()), product.scale.at(group, column),
               {1, shape.columns});
    if (product.offset) {
      copy_block(kernels, as_block(offsets.data()), product.offset->at(group, column),
                 {1, shape.columns});
    }
    for (const int64_t end = std::min(shape.rows, (group + 1) * product.group - first); row < end;
         ++row) {
      float* values = out + row * kDequantized.columns;
#pragma omp simd
      for (int64_t i = 0; i < shape.columns; ++i) values[i] = (values[i] + offsets[i]) * scales[i];
    }
  }
}

void multiply_as_floats(const Machine& machine, const QuantizedProduct& product) {
  constexpr int64_t kRows = 1024;
  constexpr int64_t kColumns = kDequantized.columns;
  const Kernels& kernels = machine.kernels;
  const int64_t across = ceil_div(product.n, kColumns);
  const auto multiply_tiles = [&](int64_t begin, int64_t end) {
    const Scratch weights(kDequantized.count() * size_of(DType::kF32));
    const Scratch totals(std::min(kRows, product.m) * kColumns * size_of(DType::kF32));
    const Block sums{totals.data(), DType::kF32, kColumns, 1};
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t row = tile / across * kRows;
      const int64_t column = tile % across * kColumns;
      const BlockShape shape{std::min(kRows, product.m - row),
                             std::min(kColumns, product.n - column)};
      int64_t done = 0;
      do {
        const int64_t depth = std::min(kDequantized.rows, product.k - done);
        if (depth > 0)
          dequantize(kernels, weights.as<float>(), product, done, column, {depth, shape.columns});
        multiply_serially(kernels, DType::kF32,
                          {sums,
                           product.a.at(row, done),
                           {weights.data(), DType::kF32, kColumns, 1},
                           shape.rows,
                           shape.columns,
                           depth},
                          done > 0);
        done += depth;
      } while (done < product.k);
      copy_block(kernels, product.out.at(row, column), sums, shape);
    }
  };
  machine.pool.parallel_for(ceil_div(product.m, kRows) * across,
                            grain_for_products(product.m * kColumns, product.k), multiply_tiles);
}

// Weights in ggml's layout, as integers

// With up to this many rows, unpacking the weights would cost more than it saves.
constexpr int64_t kMostRowsForDots = 3;
constexpr int64_t kColumnUnit = 32;  // A cache line of the output.
constexpr int64_t kColumnsAtOnce = 256;
constexpr int64_t kDotsAtOnce = 2 * kKiB;  // Long runs of weights stream faster.

// A tile of x stays in the first-level cache while a block of panels passes from the second.
constexpr int64_t kBlockBytes = 160 * kKiB;
constexpr int64_t kSlabBytes = 3 * kMiB;
constexpr int64_t kFewestSlabTiles = 16;

bool suits_integers(const QuantizedProduct& product) {
  return product.a.dtype == DType::kF16 && product.a.column_stride == 1 &&
         product.packing != Packing::kNibblesAlongN && product.b.row_stride == 1 &&
         product.group == kIntegerGroup && product.k % kIntegerGroup == 0 &&
         product.scale.dtype == DType::kF16 &&
         (product.scale.row_stride == 1 || product.k == kIntegerGroup) && !product.offset;
}

class RoundedRows {
 public:
  RoundedRows(int64_t rows, int64_t groups)
      : groups_(groups),
        values_(rows * groups * kIntegerGroup),
        memory_(values_ * 2 + rows * groups * size_of(DType::kF32)) {}

  IntegerRows from(int64_t row) const {
    return {memory_.as<int16_t>() + row * groups_ * kIntegerGroup,
            memory_.as<float>() + values_ / 2 + row * groups_};
  }

 private:
  int64_t groups_;
  int64_t values_;
  Scratch memory_;
};

// Each of these gives up, and returns false, if x is not finite.

bool multiply_rows(const Machine& machine, const IntegerKernels& kernels, const Product& product,
                   const QuantizedColumns& columns) {
  const RoundedRows x(product.m, columns.groups);
  for (int64_t row = 0; row < product.m; ++row) {
    const auto* values = reinterpret_cast<const Half*>(product.a.at(row, 0).data);
    if (!kernels.round_row(x.from(row), values, columns.groups)) return false;
  }
  share_columns(machine.pool, product, [&](Range own) {
    const Scratch spare(4 * columns.groups * size_of(DType::kF32));
    std::array<float, kDotsAtOnce> sums;
    // Further rows should find the weights in cache.
    const int64_t most = product.m == 1 ? kDotsAtOnce : kColumnsAtOnce;
    const Block block{reinterpret_cast<std::byte*>(sums.data()), DType::kF32, 0, 1};
    for (int64_t first = own.begin; first < own.end; first += most) {
      const QuantizedColumns part = columns.part(first, std::min(first + most, own.end));
      for (int64_t row = 0; row < product.m; ++row) {
        kernels.dot_columns(sums.data(), x.from(row), part, spare.as<float>());
        copy_block(machine.kernels, product.out.at(row, first), block, {1, part.count});
      }
    }
  });
  return true;
}

void multiply_panels(const Kernels& all, const IntegerKernels& kernels, const Block& out,
                     const RoundedRows& x, int64_t rows, const QuantizedColumns& columns) {
  const int64_t width = kernels.tile_columns;
  const int64_t panel_bytes = kernels.panel_bytes * columns.groups;
  const int64_t panels =
      std::clamp<int64_t>(kBlockBytes / panel_bytes, 1, kColumnsAtOnce / 2 / width);
  const int64_t pitch = panels * width;
  const Scratch memory(panels * panel_bytes + kernels.tile_rows * pitch * size_of(DType::kF32));
  const Block sums{memory.data() + panels * panel_bytes, DType::kF32, pitch, 1};
  for (int64_t first = 0; first < columns.count; first += pitch) {
    const int64_t count = std::min(pitch, columns.count - first);
    for (int64_t p = 0; p * width < count; ++p) {
      kernels.unpack_panel(
          memory.data() + p * panel_bytes,
          columns.part(first + p * width, first + std::min((p + 1) * width, count)));
    }
    for (int64_t row = 0; row < rows; row += kernels.tile_rows) {
      for (int64_t p = 0; p * width < count; ++p) {
        kernels.multiply_tile(reinterpret_cast<float*>(sums.data) + p * width, pitch, x.from(row),
                              memory.data() + p * panel_bytes, columns.groups);
      }
      copy_block(all, out.at(row, first), sums, {std::min(kernels.tile_rows, rows - row), count});
    }
  }
}

bool multiply_tiles(const Machine& machine, const IntegerKernels& kernels, const Product& product,
                    const QuantizedColumns& columns) {
  const int64_t height = kernels.tile_rows;
  const int64_t tiles = ceil_div(product.m, height);
  const int64_t most = std::max(kSlabBytes / (2 * height * product.k), kFewestSlabTiles);
  const int64_t rows = ceil_div(tiles, ceil_div(tiles, most)) * height;
  const RoundedRows x(rows, columns.groups);
  for (int64_t row = 0; row < product.m; row += rows) {
    const Product slab = product.rows(row, std::min(row + rows, product.m));
    std::atomic<bool> is_finite = true;
    machine.pool.parallel_for(
        ceil_div(slab.m, height), grain_for(height * slab.k), [&](int64_t begin, int64_t end) {
          for (int64_t first = begin * height; first < end * height; first += height) {
            if (!kernels.round_tile(x.from(first), slab.a.at(first, 0), slab.m - first,
                                    columns.groups)) {
              is_finite = false;
            }
          }
        });
    if (!is_finite) return false;
    machine.pool.parallel_for(
        ceil_div(slab.n, kColumnUnit), grain_for_products(slab.m * kColumnUnit, slab.k),
        [&](int64_t begin, int64_t end) {
          const int64_t first = begin * kColumnUnit;
          multiply_panels(machine.kernels, kernels, slab.out.at(0, first), x, slab.m,
                          columns.part(first, std::min(end * kColumnUnit, slab.n)));
        });
  }
  return true;
}

bool multiply_as_integers(const Machine& machine, const QuantizedProduct& product) {
  const MatmulKernels& table = *machine.kernels.matmul;
  const QuantizedColumns columns{reinterpret_cast<const uint8_t*>(product.b.data),
                                 product.b.column_stride,
                                 reinterpret_cast<const Half*>(product.scale.data),
                                 product.scale.column_stride,
                                 product.k / kIntegerGroup,
                                 product.n};
  return (product.m <= kMostRowsForDots ? multiply_rows : multiply_tiles)(
      machine, product.packing == Packing::kBytes ? table.bytes : table.nibbles, product, columns);
}

}  // namespace

Outcome run(const Machine& machine, const QuantizedMatmul& matmul, Operands operands) {
  const Operand& out = operands[QuantizedMatmul::kOut];
  const Operand& x = operands[QuantizedMatmul::kX];
  if (out.count() == 0) return Outcome::kDone;
  const QuantizedProduct product{
      {matrix_of(out), matrix_of(x), matrix_of(operands[QuantizedMatmul::kWeight]), out.shape()[0],
       out.shape()[1], x.shape()[1]},
      matmul.packing,
      matmul.group,
      matrix_of(operands[QuantizedMatmul::kScale]),
      operands[QuantizedMatmul::kOffset]
          ? std::optional(matrix_of(operands[QuantizedMatmul::kOffset]))
          : std::nullopt};
  if (!suits_integers(product) || !multiply_as_integers(machine, product)) {
    multiply_as_floats(machine, product);
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
