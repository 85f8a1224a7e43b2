#include <algorithm>
#include <array>
#include <atomic>

#include "backend/cpu/bits.h"
#include "backend/cpu/prefetch.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/run_loop.h"
#include "math/divider.h"

namespace foothill::cpu {
namespace {

// Beyond this size the source leaves the cache, and reads are announced this far ahead.
constexpr int64_t kCachedSourceBytes = 512 * kKiB;
constexpr int64_t kPrefetchDistance = 64;
constexpr int64_t kStreamedPieceBytes = 2 * kKiB;

// Finds the offset of a row-major position.
class Locator {
 public:
  explicit Locator(const Layout& layout) {
    Axes axes = axes_of(layout.shape, {&layout.strides});
    merge_adjacent(axes);
    if (axes.empty()) return;
    outer_stride_ = extract_axis(axes, axes.size() - 1).strides[0];
    for (const Axis& axis : axes) {
      inner_.push_back({math::Divider<>(axis.size), axis.size, axis.strides[0]});
    }
  }

  bool is_identity() const { return inner_.empty() && outer_stride_ == 1; }

  int64_t offset_of(int64_t position) const {
    int64_t offset = 0;
    for (const Dimension& dimension : inner_) {
      const int64_t above = dimension.divider.divide(position);
      offset += (position - above * dimension.size) * dimension.stride;
      position = above;
    }
    return offset + position * outer_stride_;
  }

 private:
  struct Dimension {
    math::Divider<> divider;
    int64_t size;
    int64_t stride;
  };

  SmallVector<Dimension, kUsualMaxRank> inner_;
  int64_t outer_stride_ = 1;
};

struct Source {
  const std::byte* data;
  uint64_t count;
  bool cached;
  Locator locator;
};

// These return whether every index was in range. A bad one reads the first element. The indices go
// on for `following` more.
template <bool Cached, class T, class Index>
bool gather_dense(T* __restrict out, const T* source, uint64_t limit, const Index* index,
                  int64_t count, int64_t following) {
  bool valid = true;
  const auto fetch = [&](int64_t i) {
    const auto position = static_cast<uint64_t>(index[i]);
    if (position < limit) [[likely]] {
      out[i] = source[position];
    } else {
      out[i] = source[0];
      valid = false;
    }
  };
  constexpr int64_t kAtOnce = 16;
  int64_t i = 0;
  const int64_t announced = Cached ? count : std::min(count, count + following - kPrefetchDistance);
  for (; i + kAtOnce <= announced; i += kAtOnce) {
    prefetch_stream(index + i, kAtOnce);
    prefetch_stream(out + i, kAtOnce);
#pragma GCC unroll 16
    for (int64_t k = 0; k < kAtOnce; ++k) {
      if constexpr (!Cached)
        prefetch_element<Cache::kSecondLevel>(source, index[i + k + kPrefetchDistance]);
      fetch(i + k);
    }
  }
  for (; i < count; ++i) fetch(i);
  return valid;
}

template <class T, class Index>
bool gather_strided(T* __restrict out, const Source& source, const Index* index, int64_t count) {
  const T* elements = reinterpret_cast<const T*>(source.data);
  constexpr int64_t kBatch = 256;
  std::array<int64_t, kBatch> offsets;
  bool valid = true;
  for (int64_t done = 0; done < count; done += kBatch) {
    const int64_t length = std::min(kBatch, count - done);
    for (int64_t i = 0; i < length; ++i) {
      const bool in_range = static_cast<uint64_t>(index[done + i]) < source.count;
      valid = valid && in_range;
      offsets[i] = source.locator.offset_of(in_range ? index[done + i] : 0);
      prefetch_element<Cache::kSecondLevel>(elements, offsets[i]);
    }
    for (int64_t i = 0; i < length; ++i) out[done + i] = elements[offsets[i]];
  }
  return valid;
}

template <class T, class Index>
bool gather(const Kernels& kernels, const Run& run, const Source& source) {
  auto* out = static_cast<T*>(run.out);
  const auto* index = static_cast<const Index*>(run.in[0]);
  const auto* elements = reinterpret_cast<const T*>(source.data);
  if (!source.locator.is_identity()) return gather_strided(out, source, index, run.count);
  const auto dense = source.cached ? gather_dense<true, T, Index> : gather_dense<false, T, Index>;
  if (run.pass != Pass::kStreamed) return dense(out, elements, source.count, index, run.count, 0);

  // Single elements cannot be streamed, so they are collected first, from one line's start on.
  alignas(kCacheLine) std::array<T, kStreamedPieceBytes / sizeof(T)> piece;
  const int64_t lead = bytes_to_next_line(out) / int64_t{sizeof(T)};
  bool valid = true;
  for (int64_t done = 0, count = 0; done < run.count; done += count) {
    count = std::min(done < lead ? lead : std::ssize(piece), run.count - done);
    valid &=
        dense(piece.data(), elements, source.count, index + done, count, run.count - done - count);
    kernels.stream_bytes(out + done, piece.data(), count * int64_t{sizeof(T)});
  }
  return valid;
}

using GatherKernel = bool (*)(const Kernels&, const Run&, const Source&);

template <class Index>
constexpr std::array<GatherKernel, kSizeClassCount> kKernels{
    gather<uint8_t, Index>, gather<uint16_t, Index>, gather<uint32_t, Index>, gather<Bits64, Index>,
    gather<Bits128, Index>};

}  // namespace

Outcome run(const Machine& machine, const Gather& /*gather*/, Operands operands) {
  const Operand& out = operands[Gather::kOut];
  const Operand& table = operands[Gather::kSource];
  const Operand& index = operands[Gather::kIndex];
  if (out.count() == 0) return Outcome::kDone;
  if (table.count() == 0) return Outcome::kBadIndex;

  const int64_t size = size_of(out.dtype);
  const Source source{table.data, static_cast<uint64_t>(table.count()),
                      table.count() * size <= kCachedSourceBytes, Locator(*table.layout)};
  const GatherKernel kernel =
      (index.dtype == DType::kI32 ? kKernels<int32_t> : kKernels<int64_t>)[size_class(size)];
  std::atomic<Outcome> outcome = Outcome::kDone;
  for_each_run(machine, std::array{out, index}, std::array{out.dtype, index.dtype},
               Tiling::Order::kAny, [&](const Run& run) {
                 if (!kernel(machine.kernels, run, source)) outcome = Outcome::kBadIndex;
               });
  return outcome;
}

}  // namespace foothill::cpu
