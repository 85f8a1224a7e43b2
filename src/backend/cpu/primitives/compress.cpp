// The mask is cut into chunks. Their counts say where each one's results go, so threads can take
// them in any order.
#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "backend/cpu/bits.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kChunk = 4 * kKiB;

// Positions within a chunk.
using Chosen = std::span<const uint16_t>;

int64_t count_set(const std::byte* flags, int64_t length) {
  uint16_t count = 0;
#pragma omp simd reduction(+ : count)
  for (int64_t i = 0; i < length; ++i) count += static_cast<uint16_t>(flags[i] != std::byte{0});
  return count;
}

template <class T>
void store_elements(std::byte* out, int64_t stride, const std::byte* chunk, Chosen chosen) {
  auto* to = reinterpret_cast<T*>(out);
  const auto* from = reinterpret_cast<const T*>(chunk);
  for (int64_t i = 0; i < std::ssize(chosen); ++i) to[i * stride] = from[chosen[i]];
}

constexpr std::array kStoreElements{store_elements<uint8_t>, store_elements<uint16_t>,
                                    store_elements<uint32_t>, store_elements<Bits64>,
                                    store_elements<Bits128>};

// `out` has a row for each chosen element. The chunk begins at the position `first`.
void store_coordinates(const Block& out, const Dims& shape, int64_t first, Chosen chosen) {
  const int64_t last = std::ssize(shape) - 1;
  Dims at = coordinates_of(first, shape);
  int64_t previous = 0;
  for (int64_t i = 0; i < std::ssize(chosen); ++i) {
    at[last] += chosen[i] - previous;
    previous = chosen[i];
    for (int64_t d = last; d > 0 && at[d] >= shape[d]; --d) {
      at[d - 1] += at[d] / shape[d];
      at[d] %= shape[d];
    }
    int64_t* row = reinterpret_cast<int64_t*>(out.data) + i * out.row_stride;
    for (int64_t d = 0; d <= last; ++d) row[d * out.column_stride] = at[d];
  }
}

}  // namespace

// Elements keep their dtype, and coordinates are int64. An output of rank 1 gets the coordinates
// transposed and without gaps: all of the first dimension, then all of the second.
Outcome run(const Machine& machine, const Compress& compress, Operands operands) {
  const Operand& out = operands[Compress::kOut];
  const Operand& mask = operands[Compress::kMask];
  const int64_t count = mask.count();
  if (count == 0) {
    *compress.count = 0;
    return Outcome::kDone;
  }
  const Substitute dense_mask(mask, size_of(mask.dtype) == 1 ? mask.dtype : DType::kBool,
                              mask.layout->is_row_major());
  const std::byte* flags = dense_mask.loaded(machine).data;
  const int64_t chunks = ceil_div(count, kChunk);
  const auto length_of = [&](int64_t chunk) { return std::min(kChunk, count - chunk * kChunk); };
  const Scratch scratch((chunks + 1) * int64_t{sizeof(int64_t)});
  auto* starts = scratch.as<int64_t>();
  starts[0] = 0;
  machine.pool.parallel_for(chunks, 16, [&](int64_t begin, int64_t end) {
    for (int64_t c = begin; c < end; ++c) {
      starts[c + 1] = count_set(flags + c * kChunk, length_of(c));
    }
  });
  std::partial_sum(starts, starts + chunks + 1, starts);

  const bool has_source = static_cast<bool>(operands[Compress::kSource]);
  const bool is_packed = !has_source && out.rank() == 1;
  const int64_t rank = std::ssize(mask.shape());
  const int64_t room = is_packed ? (rank > 0 ? out.count() / rank : count) : out.shape()[0];
  const int64_t stored = std::min(starts[chunks], room);
  *compress.count = stored;
  if (stored == 0 || out.count() == 0) return Outcome::kDone;

  std::optional<Substitute> source;
  if (has_source)
    source
        .emplace(operands[Compress::kSource], out.dtype,
                 operands[Compress::kSource].layout->is_row_major())
        .loaded(machine);
  const Block rows{out.data, out.dtype, out.stride(0),
                   is_packed ? stored * out.stride(0) : out.strides()->back()};
  const int64_t size = size_of(out.dtype);
  machine.pool.parallel_for(chunks, grain_for(kChunk), [&](int64_t begin, int64_t end) {
    std::array<uint16_t, kChunk> positions;
    for (int64_t c = begin; c < end; ++c) {
      const int64_t wanted = std::min(starts[c + 1], stored) - starts[c];
      if (wanted <= 0) continue;
      const std::byte* chunk = flags + c * kChunk;
      int64_t found = 0;
      for (int64_t i = 0, length = length_of(c); i < length; ++i) {
        positions[found] = static_cast<uint16_t>(i);
        found += static_cast<int64_t>(chunk[i] != std::byte{0});
      }
      const Chosen chosen(positions.data(), std::min(found, wanted));
      const Block target = rows.at(starts[c], 0);
      if (source) {
        kStoreElements[size_class(size)](target.data, target.row_stride,
                                         source->operand().data + c * kChunk * size, chosen);
      } else {
        store_coordinates(target, mask.shape(), c * kChunk, chosen);
      }
    }
  });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
