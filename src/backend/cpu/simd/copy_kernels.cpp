#include <hwy/cache_control.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "backend/cpu/bits.h"
#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

// Rows shorter than this are not worth a loop of their own.
constexpr int64_t kShortRow = 8;

template <class T>
T* elements(const Block& block) {
  return reinterpret_cast<T*>(block.data);
}

// For at least `Piece` bytes. The last piece overlaps the one before it.
template <int64_t Piece>
HWY_INLINE void copy_pieces(std::byte* out, const std::byte* in, int64_t count) {
  const hn::CappedTag<uint8_t, Piece> bytes;
  constexpr int64_t kStep = hn::MaxLanes(bytes);
  const auto copy_at = [&](int64_t i) {
    hn::StoreU(hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(in + i)), bytes,
               reinterpret_cast<uint8_t*>(out + i));
  };
  for (int64_t i = 0; i + kStep < count; i += kStep) copy_at(i);
  copy_at(count - kStep);
}

// The C library picks its method by size alone, and for the pieces of a large copy picks slow ones.
HWY_INLINE void copy_bytes(void* out_bytes, const void* in_bytes, int64_t count) {
  auto* out = static_cast<std::byte*>(out_bytes);
  const auto* in = static_cast<const std::byte*>(in_bytes);
  if (count < 16) {
    std::memcpy(out, in, count);
    return;
  }
  if (count < 32) return copy_pieces<16>(out, in, count);
  if (count <= 4 * kCacheLine) return copy_pieces<32>(out, in, count);
  const bool streams = count > kStreamAhead / 4;
  // The first and the last line overlap their neighbours, so that the others can be aligned.
  std::memcpy(out, in, kCacheLine);
  int64_t i = bytes_to_next_line(out);
  for (; i + kCacheLine < count; i += kCacheLine) {
    if (streams) {
      prefetch_stream(in + i);
      prefetch_stream(out + i);
    }
    std::memcpy(out + i, in + i, kCacheLine);
  }
  std::memcpy(out + count - kCacheLine, in + count - kCacheLine, kCacheLine);
}

void stream_bytes(void* out_bytes, const void* in_bytes, int64_t count) {
  auto* out = static_cast<uint8_t*>(out_bytes);
  const auto* in = static_cast<const uint8_t*>(in_bytes);
  // Only whole lines are streamed: a part of one would have to be merged in memory.
  int64_t i = std::min(count, bytes_to_next_line(out));
  if (i > 0) std::memcpy(out, in, i);
  for (; i + kCacheLine <= count; i += kCacheLine) stream_line(out + i, in + i);
  if (i < count) std::memcpy(out + i, in + i, count - i);
}

// A constant stride lets the compiler use vectors.
template <int64_t Stride, class T>
void gather_row(T* HWY_RESTRICT out, const T* HWY_RESTRICT in, int64_t count) {
  constexpr int64_t kPiece = 4 * kCacheLine / sizeof(T);
  int64_t done = 0;
  for (; done + kPiece < count; done += kPiece) {
    // Far enough to reach into the next tile, which then arrives while this one is worked on.
    prefetch_run<Cache::kSecondLevel>(in, (done + 32 * kPiece) * Stride,
                                      kPiece * (Stride < 0 ? -Stride : Stride));
    for (int64_t i = done; i < done + kPiece; ++i) out[i] = in[i * Stride];
  }
  for (int64_t i = done; i < count; ++i) out[i] = in[i * Stride];
}

// Writes every other element, and not those between, which may be another thread's.
template <class T>
void spread_row(T* HWY_RESTRICT out, const T* HWY_RESTRICT in, int64_t count) {
  int64_t i = 0;
#ifdef __AVX512BW__
  if constexpr (sizeof(T) <= sizeof(uint32_t)) {
    using Wide = hwy::MakeWide<T>;
    const Tag<T> lanes;
    const auto even = hn::Eq(hn::BitCast(lanes, hn::Set(Tag<Wide>{}, 1)), hn::Set(lanes, 1));
    for (; i + Pack<Wide>::kLanes <= count; i += Pack<Wide>::kLanes) {
      const auto widened =
          hn::PromoteTo(Tag<Wide>{}, hn::LoadU(hn::Rebind<T, Tag<Wide>>{}, in + i));
      hn::BlendedStore(hn::BitCast(lanes, widened), even, lanes, out + 2 * i);
    }
  }
#endif
#pragma GCC unroll 4
  for (; i < count; ++i) out[2 * i] = in[i];
}

template <class T>
void copy_row(T* HWY_RESTRICT out, int64_t out_stride, const T* HWY_RESTRICT in, int64_t in_stride,
              int64_t count) {
  if (out_stride == -1) {
    out -= count - 1;
    in += (count - 1) * in_stride;
    out_stride = 1;
    in_stride = -in_stride;
  }
  if (out_stride == 1) {
    switch (in_stride) {
      case 1: copy_bytes(out, in, count * int64_t{sizeof(T)}); return;
      case 0: std::fill_n(out, count, *in); return;
      case -1: gather_row<-1>(out, in, count); return;
      case 2: gather_row<2>(out, in, count); return;
      default: break;
    }
  }
  if (out_stride == 2 && in_stride == 1) return spread_row(out, in, count);
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) out[i * out_stride] = in[i * in_stride];
}

template <class T>
void copy_rows(const Block& out, const Block& in, BlockShape shape) {
  // Short rows that lie far apart give the hardware's prefetcher nothing to follow.
  // After the last rows, the caller probably goes on along the first.
  const auto prefetch_later_row = [&](const Block& block, int64_t row) {
    constexpr int64_t kRowsAhead = 8;
    const int64_t span = shape.columns * block.column_stride;
    if (shape.rows == 1 || span <= 0 || block.column_stride > 2 ||
        span * int64_t{sizeof(T)} > kStreamAhead / 2)
      return;
    const int64_t later = row + std::min(kRowsAhead, shape.rows);
    prefetch_run<Cache::kSecondLevel>(elements<T>(block),
                                      later < shape.rows
                                          ? later * block.row_stride
                                          : (later - shape.rows) * block.row_stride + span,
                                      span);
  };
  for (int64_t row = 0; row < shape.rows; ++row) {
    prefetch_later_row(out, row);
    prefetch_later_row(in, row);
    copy_row(elements<T>(out) + row * out.row_stride, out.column_stride,
             elements<T>(in) + row * in.row_stride, in.column_stride, shape.columns);
  }
}

template <class T>
void copy_along_longer_side(const Block& out, const Block& in, BlockShape shape) {
  if (shape.columns < kShortRow && shape.rows > shape.columns) {
    copy_rows<T>(out.transposed(), in.transposed(), shape.transposed());
  } else {
    copy_rows<T>(out, in, shape);
  }
}

// Takes each 128 bits from another row.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_blocks(D lanes, const T* from, int64_t pitch) {
  constexpr int64_t kBlocks = hn::MaxLanes(D{}) * sizeof(T) / 16;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(lanes, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(lanes, load_blocks(half, from + kBlocks / 2 * pitch, pitch),
                       load_blocks(half, from, pitch));
  }
}

// Shuffles across 128-bit blocks are slow, so the loads do that part. Within the blocks,
// interleaving the first half of the rows with the second log2(rows) times transposes them.
template <int64_t Side, class T>
HWY_INLINE void transpose_square(T* out, int64_t out_pitch, const T* in, int64_t in_pitch) {
  const hn::FixedTag<T, Side> lanes;
  constexpr int64_t kRows = 16 / sizeof(T);
#pragma GCC unroll 4
  for (int64_t first = 0; first < Side; first += kRows) {
    std::array<hn::Vec<hn::FixedTag<T, Side>>, kRows> rows;
#pragma GCC unroll 16
    for (int64_t i = 0; i < kRows; ++i)
      rows[i] = load_blocks(lanes, in + i * in_pitch + first, kRows * in_pitch);
#pragma GCC unroll 4
    for (int64_t round = 1; round < kRows; round *= 2) {
      decltype(rows) next;
#pragma GCC unroll 8
      for (int64_t i = 0; i < kRows / 2; ++i) {
        next[2 * i] = hn::InterleaveLower(lanes, rows[i], rows[kRows / 2 + i]);
        next[2 * i + 1] = hn::InterleaveUpper(lanes, rows[i], rows[kRows / 2 + i]);
      }
      rows = next;
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < kRows; ++i) hn::StoreU(rows[i], lanes, out + (first + i) * out_pitch);
  }
}

// `out` has adjacent columns and `in` has adjacent rows. The last squares overlap their neighbours.
template <class T, int64_t Side = hn::MaxLanes(hn::CappedTag<T, 16>{})>
void transpose(const Block& out, const Block& in, BlockShape shape) {
  if (std::min(shape.rows, shape.columns) < Side) {
    if constexpr (Side * sizeof(T) > 16) return transpose<T, Side / 2>(out, in, shape);
    return copy_along_longer_side<T>(out, in, shape);
  }
  T* const to = elements<T>(out);
  const T* const from = elements<T>(in);
  const int64_t out_pitch = out.row_stride;
  const int64_t in_pitch = in.column_stride;
  // Squares follow the lines of the side with the larger pitch, which is likely the one that is not
  // in cache. No hardware prefetcher follows that many streams, so its next lines are fetched.
  const bool follows_out = std::abs(out_pitch) > std::abs(in_pitch);
  const T* const far = follows_out ? to : from;
  const int64_t far_pitch = follows_out ? out_pitch : in_pitch;
  const auto [lines, length] = follows_out ? shape : shape.transposed();
  for (int64_t next_line = 0; next_line < lines; next_line += Side) {
    const int64_t line = std::min(next_line, lines - Side);
    // After the last lines, the caller probably goes on along the first.
    const int64_t ahead = line + Side < lines ? (line + Side) * far_pitch : length;
    for (int64_t next = 0; next < length; next += Side) {
      const int64_t along = std::min(next, length - Side);
      if (next * sizeof(T) % kCacheLine == 0) {
#pragma GCC unroll 16
        for (int64_t i = 0; i < Side; ++i) {
          prefetch_element<Cache::kSecondLevel>(far, ahead + i * far_pitch + next);
        }
      }
      const int64_t row = follows_out ? line : along;
      const int64_t column = follows_out ? along : line;
      transpose_square<Side>(to + row * out_pitch + column, out_pitch,
                             from + column * in_pitch + row, in_pitch);
    }
  }
}

template <class T>
void copy(const Block& out, const Block& in, BlockShape shape) {
  if (shape.rows == 1) return copy_rows<T>(out, in, shape);
  if (out.row_stride == out.column_stride * shape.columns &&
      in.row_stride == in.column_stride * shape.columns) {
    return copy_rows<T>(out, in, {1, shape.count()});
  }
  if constexpr (std::is_integral_v<T>) {
    if (out.column_stride == 1 && in.row_stride == 1) return transpose<T>(out, in, shape);
    if (out.row_stride == 1 && in.column_stride == 1) {
      return transpose<T>(out.transposed(), in.transposed(), shape.transposed());
    }
  }
  copy_along_longer_side<T>(out, in, shape);
}

// The compiler uses vectors only for plain integers, and may count on their alignment.
void copy_8_bytes(const Block& out, const Block& in, BlockShape shape) {
  const auto addresses =
      reinterpret_cast<uintptr_t>(out.data) | reinterpret_cast<uintptr_t>(in.data);
  addresses % alignof(uint64_t) == 0 ? copy<uint64_t>(out, in, shape)
                                     : copy<Bits64>(out, in, shape);
}

}  // namespace

void add_copy_kernels(Kernels& kernels) {
  kernels.copy_bytes = copy_bytes;
  kernels.stream_bytes = stream_bytes;
  kernels.finish_streaming = [] { hwy::FlushStream(); };
  kernels.copy = {copy<uint8_t>, copy<uint16_t>, copy<uint32_t>, copy_8_bytes, copy<Bits128>};
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
