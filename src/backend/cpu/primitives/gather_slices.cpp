// One loop nest goes over the output. Each of its axes steps through the source, the index or both.
#include <algorithm>
#include <array>
#include <atomic>

#include "backend/cpu/bits.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/streaming.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr size_t kOut = 0;
constexpr size_t kSource = 1;
constexpr size_t kIndex = 2;

// Shorter rows are not worth a call.
constexpr int64_t kShortRow = 8;

// The two innermost axes, or a part of them.
struct Tile {
  std::byte* out;
  std::byte* source;
  const std::byte* index;
  Axis rows;
  Axis columns;
};

// The dimension of the source that indices count along.
struct Slices {
  uint64_t count;
  int64_t stride;
};

// These return whether every index was in range.
template <class T, class Index>
bool gather_elements(const Tile& tile, Slices slices) {
  const Axis rows = tile.rows;
  const Axis columns = tile.columns;
  bool valid = true;
  for (int64_t r = 0; r < rows.size; ++r) {
    T* out = reinterpret_cast<T*>(tile.out) + r * rows.strides[kOut];
    const T* source = reinterpret_cast<const T*>(tile.source) + r * rows.strides[kSource];
    const Index* index = reinterpret_cast<const Index*>(tile.index) + r * rows.strides[kIndex];
#pragma GCC unroll 4
    for (int64_t c = 0; c < columns.size; ++c) {
      const int64_t slice = index[c * columns.strides[kIndex]];
      if (static_cast<uint64_t>(slice) < slices.count) [[likely]] {
        out[c * columns.strides[kOut]] =
            source[slice * slices.stride + c * columns.strides[kSource]];
      } else {
        valid = false;
      }
    }
  }
  return valid;
}

template <class Index>
constexpr std::array kGatherElements{
    gather_elements<uint8_t, Index>, gather_elements<uint16_t, Index>,
    gather_elements<uint32_t, Index>, gather_elements<Bits64, Index>,
    gather_elements<Bits128, Index>};

int64_t index_at(const std::byte* data, DType dtype, int64_t offset) {
  return dtype == DType::kI32 ? reinterpret_cast<const int32_t*>(data)[offset]
                              : reinterpret_cast<const int64_t*>(data)[offset];
}

class SliceGatherer {
 public:
  SliceGatherer(const Machine& machine, size_t dim, Operands operands)
      : machine_(machine),
        out_(operands[GatherSlices::kOut]),
        source_(operands[GatherSlices::kSource]),
        index_(operands[GatherSlices::kIndex]),
        slices_{static_cast<uint64_t>(source_.shape()[dim]), source_.stride(dim)} {
    const size_t after = dim + index_.rank();
    const bool is_aligned = source_.rank() > 1 && index_.rank() == out_.rank();
    for (size_t d = out_.rank(); d-- > 0;) {
      if (out_.shape()[d] == 1) continue;
      Axis& axis = outer_.emplace_back(out_.shape()[d], Offsets{out_.stride(d)});
      if (is_aligned) {
        axis.strides[kIndex] = index_.stride(d);
        axis.strides[kSource] = d == dim ? 0 : source_.stride(d);
      } else if (d >= dim && d < after) {
        axis.strides[kIndex] = index_.stride(d - dim);
      } else {
        axis.strides[kSource] = source_.stride(d < dim ? d : d - after + dim + 1);
      }
    }
    sort_by_stride(outer_, kOut);
    merge_adjacent(outer_);
    columns_ = extract_axis(outer_);
    rows_ = extract_axis(outer_);
    largest_.columns = std::min(columns_.size, kParallelGrain);
    largest_.rows = std::min(rows_.size, floor_div(kParallelGrain, largest_.columns));

    const int64_t size = size_of(out_.dtype);
    copies_rows_ = columns_.strides[kIndex] == 0 && columns_.size >= kShortRow;
    dense_ = columns_.strides[kOut] == 1 && columns_.strides[kSource] == 1;
    streams_ = copies_rows_ && dense_ && columns_.size * size >= kShortestStreamedBytes &&
               machine.overflows_cache(2 * out_.count() * size);
  }

  bool run() const {
    if (largest_.count() == out_.count() && !streams_) {
      return gather({out_.data, source_.data, index_.data, rows_, columns_}, 0);
    }
    Axes tiles{columns_.in_blocks(largest_.columns), rows_.in_blocks(largest_.rows)};
    tiles.append(outer_);
    std::atomic<bool> valid = true;
    machine_.pool.parallel_for(iteration_count(tiles), grain_for(largest_.count()),
                               [&](int64_t begin, int64_t end) {
                                 if (!gather_tiles(tiles, begin, end)) valid = false;
                               });
    return valid;
  }

 private:
  bool gather_tiles(const Axes& tiles, int64_t begin, int64_t end) const {
    const StreamFence fence(machine_.kernels, streams_);
    bool valid = true;
    Odometer at(tiles, begin);
    for (int64_t left = end - begin; left > 0; --left, at.advance()) {
      Tile tile{out_.at(at.offset(kOut)), source_.at(at.offset(kSource)),
                index_.at(at.offset(kIndex)), rows_, columns_};
      const int64_t rows_left = rows_.size - at.counter(1) * largest_.rows;
      tile.rows.size = std::min(largest_.rows, rows_left);
      tile.columns.size =
          std::min(largest_.columns, columns_.size - at.counter(0) * largest_.columns);
      valid &= gather(tile, rows_left - tile.rows.size);
    }
    return valid;
  }

  // The rows go on for `following` more.
  bool gather(Tile tile, int64_t following) const {
    if (copies_rows_) return gather_rows(tile, following);
    if (tile.columns.size < std::min(kShortRow, tile.rows.size)) std::swap(tile.rows, tile.columns);
    const auto& kernels =
        index_.dtype == DType::kI32 ? kGatherElements<int32_t> : kGatherElements<int64_t>;
    return kernels[size_class(size_of(out_.dtype))](tile, slices_);
  }

  bool gather_rows(const Tile& tile, int64_t following) const {
    constexpr int64_t kRowsAhead = 4;
    const Kernels& kernels = machine_.kernels;
    const int64_t size = size_of(out_.dtype);
    const int64_t bytes = tile.columns.size * size;
    // Null for a bad index.
    const auto source_row = [&](int64_t r) -> std::byte* {
      const int64_t slice = index_at(tile.index, index_.dtype, r * rows_.strides[kIndex]);
      if (static_cast<uint64_t>(slice) >= slices_.count) return nullptr;
      return tile.source + (slice * slices_.stride + r * rows_.strides[kSource]) * size;
    };
    bool valid = true;
    for (int64_t r = 0; r < tile.rows.size; ++r) {
      if (dense_ && r + kRowsAhead < tile.rows.size + following) {
        prefetch_run<Cache::kSecondLevel>(source_row(r + kRowsAhead), 0,
                                          std::min(bytes, kStreamAhead));
      }
      std::byte* to = tile.out + r * rows_.strides[kOut] * size;
      std::byte* from = source_row(r);
      if (from == nullptr) {
        valid = false;
      } else if (dense_) {
        (streams_ ? kernels.stream_bytes : kernels.copy_bytes)(to, from, bytes);
      } else {
        copy_block(kernels, {to, out_.dtype, 0, columns_.strides[kOut]},
                   {from, out_.dtype, 0, columns_.strides[kSource]}, {1, tile.columns.size});
      }
    }
    return valid;
  }

  const Machine& machine_;
  const Operand& out_;
  const Operand& source_;
  const Operand& index_;
  Slices slices_;
  Axis columns_{};
  Axis rows_{};
  Axes outer_;
  BlockShape largest_{};  // Of a tile.
  bool copies_rows_;
  bool dense_;
  bool streams_;
};

bool all_below(const Operand& index, uint64_t limit) {
  const Axes axes = axes_of(index.shape(), {index.strides()});
  Odometer element(axes);
  for (int64_t left = index.count(); left > 0; --left, element.advance()) {
    const int64_t value = index_at(index.data, index.dtype, element.offset(0));
    if (static_cast<uint64_t>(value) >= limit) return false;
  }
  return true;
}

}  // namespace

// If all three operands have one rank, the index has the output's shape, and each element is read
// at its own coordinates, but for its index along `dim`.
Outcome run(const Machine& machine, const GatherSlices& gather, Operands operands) {
  // An index is checked even if its slice is empty.
  const bool valid = operands[GatherSlices::kOut].count() == 0
                         ? all_below(operands[GatherSlices::kIndex],
                                     operands[GatherSlices::kSource].shape()[gather.dim])
                         : SliceGatherer(machine, gather.dim, operands).run();
  return valid ? Outcome::kDone : Outcome::kBadIndex;
}

}  // namespace foothill::cpu
