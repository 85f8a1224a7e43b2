#include "backend/cpu/primitives/scatter_16_bit.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "backend/cpu/memory.h"
#include "backend/cpu/staging.h"
#include "base/arithmetic.h"

namespace foothill::cpu {
namespace {

using math::Combine;

constexpr int64_t kTile = 2 * kKiB;
using Tile = std::array<float, kTile>;

Block as_block(Tile& tile, int64_t pitch) {
  return {reinterpret_cast<std::byte*>(tile.data()), DType::kF32, pitch, 1};
}

template <class T>
T& element(const Block& block, int64_t row, int64_t column) {
  return reinterpret_cast<T*>(block.data)[row * block.row_stride + column * block.column_stride];
}

int64_t index_at(const Block& index, int64_t row, int64_t column) {
  return index.dtype == DType::kI32 ? element<int32_t>(index, row, column)
                                    : element<int64_t>(index, row, column);
}

float combined(Combine combine, float old, float value) {
  return combine == Combine::kAdd ? math::combine<Combine::kAdd>(old, value)
                                  : math::combine<Combine::kMultiply>(old, value);
}

// The running results are a hash table, by the element's address, that is at most half full.
template <class T>
bool accumulate_elements_of(Combine combine, const ScatterBlock& b) {
  struct Entry {
    T* element;
    float result;
  };
  const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(2 * b.shape.count() - 1)));
  const uint64_t capacity = uint64_t{1} << bits;
  const Scratch scratch(static_cast<int64_t>(capacity * sizeof(Entry)));
  const std::span<Entry> table(scratch.as<Entry>(), capacity);
  std::uninitialized_fill(table.begin(), table.end(), Entry{});

  bool valid = true;
  for (int64_t r = 0; r < b.shape.rows; ++r) {
    for (int64_t c = 0; c < b.shape.columns; ++c) {
      const int64_t position = index_at(b.index, r, c);
      valid = valid && position >= 0 && position < b.limit;
      if (!b.owned.contains(position)) continue;
      T* target = &element<T>(b.target, r, c) + (position - b.owned.begin) * b.step;
      uint64_t slot = reinterpret_cast<uintptr_t>(target) * 0x9E3779B97F4A7C15U >> (64 - bits);
      while (table[slot].element != nullptr && table[slot].element != target)
        slot = (slot + 1) & (capacity - 1);
      Entry& entry = table[slot];
      if (entry.element == nullptr) entry = {target, widen(*target)};
      const float update = b.updates.dtype == DType::kF32 ? element<float>(b.updates, r, c)
                                                          : widen(element<T>(b.updates, r, c));
      entry.result = combined(combine, entry.result, update);
    }
  }
  for (const Entry& entry : table) {
    if (entry.element != nullptr) *entry.element = narrow<T>(entry.result);
  }
  return valid;
}

template <Combine How>
void combine_tiles(Tile& results, const Tile& updates, int64_t count) {
#pragma omp simd simdlen(16)
  for (int64_t i = 0; i < count; ++i) results[i] = math::combine<How>(results[i], updates[i]);
}

template <class T>
void store_keeping_nans_of(const Block& out, const Block& sums, BlockShape shape) {
  for (int64_t r = 0; r < shape.rows; ++r) {
    for (int64_t c = 0; c < shape.columns; ++c) {
      T& stored = element<T>(out, r, c);
      if (!is_nan(stored)) stored = narrow<T>(element<float>(sums, r, c));
    }
  }
}

}  // namespace

bool accumulate_elements(Combine combine, const ScatterBlock& block) {
  return block.target.dtype == DType::kF16 ? accumulate_elements_of<Half>(combine, block)
                                           : accumulate_elements_of<BFloat16>(combine, block);
}

bool accumulate_rows(const Kernels& kernels, Combine combine, const ScatterBlock& block) {
  // Sorted, the updates of one row of the target follow each other, still in their order.
  using Update = std::pair<int64_t, int64_t>;  // The index, and the row of the updates.
  const Scratch scratch(block.shape.rows * int64_t{sizeof(Update)});
  Update* const begin = scratch.as<Update>();
  Update* end = begin;
  bool valid = true;
  for (int64_t r = 0; r < block.shape.rows; ++r) {
    const int64_t position = index_at(block.index, r, 0);
    valid = valid && position >= 0 && position < block.limit;
    if (block.owned.contains(position)) std::construct_at(end++, position, r);
  }
  std::sort(begin, end);

  alignas(kCacheLine) Tile results;
  alignas(kCacheLine) Tile updates;
  for (int64_t c = 0; c < block.shape.columns; c += kTile) {
    const BlockShape piece{1, std::min(kTile, block.shape.columns - c)};
    for (const Update* update = begin; update != end;) {
      const int64_t position = update->first;
      Block target = block.target.at(0, c);
      target.data += (position - block.owned.begin) * block.step * size_of(target.dtype);
      copy_block(kernels, as_block(results, 0), target, piece);
      for (; update != end && update->first == position; ++update) {
        copy_block(kernels, as_block(updates, 0), block.updates.at(update->second, c), piece);
        (combine == Combine::kAdd
             ? combine_tiles<Combine::kAdd>
             : combine_tiles<Combine::kMultiply>)(results, updates, piece.columns);
      }
      copy_block(kernels, target, as_block(results, 0), piece);
    }
  }
  return valid;
}

bool scatter_widening(const Kernels& kernels, ScatterKernel kernel, const ScatterBlock& block) {
  alignas(kCacheLine) Tile tile;
  const int64_t columns = std::min(block.shape.columns, kTile);
  const int64_t rows = floor_div(kTile, columns);
  bool valid = true;
  for (int64_t r = 0; r < block.shape.rows; r += rows) {
    for (int64_t c = 0; c < block.shape.columns; c += columns) {
      ScatterBlock piece = block.part(
          r, c, {std::min(rows, block.shape.rows - r), std::min(columns, block.shape.columns - c)});
      piece.updates = as_block(tile, piece.shape.columns);
      copy_block(kernels, piece.updates, block.updates.at(r, c), piece.shape);
      valid = kernel(piece) && valid;
    }
  }
  return valid;
}

void store_keeping_nans(const Block& out, const Block& sums, BlockShape shape) {
  (out.dtype == DType::kF16 ? store_keeping_nans_of<Half>
                            : store_keeping_nans_of<BFloat16>)(out, sums, shape);
}

}  // namespace foothill::cpu
