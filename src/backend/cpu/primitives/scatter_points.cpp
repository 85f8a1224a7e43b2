#include "backend/cpu/primitives/scatter_points.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "backend/cpu/bits.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/streaming.h"

namespace foothill::cpu {
namespace {

// A region, and a batch of tuples while it is sorted, each fit the second-level cache.
constexpr int64_t kRegionBytes = 256 * kKiB;
constexpr int64_t kBatch = 16 * kKiB;
// With more regions, a batch would have next to nothing for each.
constexpr int64_t kMostRegions = kBatch / 4;
constexpr int64_t kMostBytesPerThread = 8 * kMiB;
// Regions are read and written in turns of this size, so that the two overlap.
constexpr int64_t kTurnBytes = kKiB;

template <class T>
struct Entry {
  uint32_t position;
  T value;
};

// Each batch is sorted on its own and stably, so a region meets its updates in their order.
template <class T>
class SortedPoints {
 public:
  SortedPoints(const Machine& machine, const PointScatter& points)
      : machine_(machine),
        points_(points),
        batches_(ceil_div(points.tuples.size, kBatch)),
        regions_(ceil_div(points.out.count(), kRegion)),
        entries_(points.tuples.size * int64_t{sizeof(Entry<T>)}),
        borders_(batches_ * (regions_ + 1) * int64_t{sizeof(uint32_t)}) {}

  bool run() const {
    std::atomic<bool> valid = true;
    machine_.pool.parallel_for(batches_, 1, [&](int64_t begin, int64_t end) {
      for (int64_t batch = begin; batch < end; ++batch) {
        if (!sort(batch)) valid = false;
      }
    });
    machine_.pool.parallel_for(regions_, 1, [&](int64_t begin, int64_t end) { write(begin, end); });
    return valid;
  }

 private:
  static constexpr uint32_t kRegion = kRegionBytes / sizeof(T);

  Entry<T>* entries_of(int64_t batch) const { return entries_.as<Entry<T>>() + batch * kBatch; }
  // Where each region's entries start, and where the last one's end.
  uint32_t* borders_of(int64_t batch) const {
    return borders_.as<uint32_t>() + batch * (regions_ + 1);
  }

  // Finds row-major positions. A tuple with a bad index gets the first beyond all the regions.
  template <class Index, size_t FixedDepth>
  void locate(int64_t first, std::span<uint32_t> positions) const {
    const size_t depth = FixedDepth != 0 ? FixedDepth : points_.out.rank();
    std::array<uint64_t, FixedDepth != 0 ? FixedDepth : kMaxRank> sizes{};
    std::copy_n(points_.out.shape().begin(), depth, sizes.begin());
    const int64_t tuple_stride = points_.tuples.strides[0];
    const int64_t component_stride = points_.index.layout->strides.back();
    const uint64_t nowhere = regions_ * kRegion;
    const auto* tuples = reinterpret_cast<const Index*>(points_.index.data);
    for (int64_t i = 0; i < std::ssize(positions); ++i) {
      const Index* tuple = tuples + (first + i) * tuple_stride;
      prefetch_stream(tuple);
      uint64_t position = 0;
      bool valid = true;
#pragma GCC unroll 2
      for (size_t d = 0; d < depth; ++d) {
        const auto index = static_cast<uint64_t>(tuple[static_cast<int64_t>(d) * component_stride]);
        valid &= index < sizes[d];
        position = position * sizes[d] + index;
      }
      positions[i] = static_cast<uint32_t>(valid ? position : nowhere);
    }
  }

  template <class Index>
  void locate_at_any_depth(int64_t first, std::span<uint32_t> positions) const {
    switch (points_.out.rank()) {
      case 1: return locate<Index, 1>(first, positions);
      case 2: return locate<Index, 2>(first, positions);
      default: return locate<Index, 0>(first, positions);
    }
  }

  bool sort(int64_t batch) const {
    const int64_t first = batch * kBatch;
    const int64_t count = std::min(kBatch, points_.tuples.size - first);
    const Scratch scratch(kBatch * int64_t{sizeof(uint32_t)});
    const std::span positions(scratch.as<uint32_t>(), count);
    points_.index.dtype == DType::kI32 ? locate_at_any_depth<int32_t>(first, positions)
                                       : locate_at_any_depth<int64_t>(first, positions);

    std::array<uint32_t, kMostRegions + 1> next;
    std::fill_n(next.begin(), regions_ + 1, 0);
    Entry<T>* entries = entries_of(batch);
    for (int64_t i = 0; i < count; ++i) {
      ++next[positions[i] / kRegion];
      prefetch_element<Cache::kSecondLevel>(entries, i);  // They are about to be written at random.
    }
    const bool valid = next[regions_] == 0;
    std::exclusive_scan(next.begin(), next.begin() + regions_ + 1, borders_of(batch), uint32_t{0});
    std::copy_n(borders_of(batch), regions_ + 1, next.begin());

    const int64_t stride = points_.tuples.strides[1];
    const T* updates = reinterpret_cast<const T*>(points_.updates.data) + first * stride;
    // All of a group's places are found before any of its stores, which loads may have to wait for.
    constexpr int64_t kAtOnce = 8;
    int64_t i = 0;
    for (; i + kAtOnce <= count; i += kAtOnce) {
      prefetch_stream(updates + i * stride);
      std::array<uint32_t, kAtOnce> at;
      std::array<uint32_t, kAtOnce> places;
#pragma GCC unroll 8
      for (int64_t k = 0; k < kAtOnce; ++k) at[k] = positions[i + k];
#pragma GCC unroll 8
      for (int64_t k = 0; k < kAtOnce; ++k) places[k] = next[at[k] / kRegion]++;
#pragma GCC unroll 8
      for (int64_t k = 0; k < kAtOnce; ++k) entries[places[k]] = {at[k], updates[(i + k) * stride]};
    }
    for (; i < count; ++i)
      entries[next[positions[i] / kRegion]++] = {positions[i], updates[i * stride]};
    return valid;
  }

  void apply(int64_t region, T* elements) const {
    for (int64_t batch = 0; batch < batches_; ++batch) {
      const Entry<T>* entries = entries_of(batch);
      const uint32_t begin = borders_of(batch)[region];
      const uint32_t end = borders_of(batch)[region + 1];
      // The next region's entries follow, and are about as many.
      prefetch_run<Cache::kSecondLevel>(entries, end, end - begin);
      for (uint32_t i = begin; i < end; ++i)
        elements[entries[i].position % kRegion] = entries[i].value;
    }
  }

  // As a region leaves the buffer, the next one takes its place.
  void write(int64_t first_region, int64_t end_region) const {
    const Kernels& kernels = machine_.kernels;
    const Scratch buffer(kRegionBytes);
    const StreamFence fence(kernels);
    const int64_t begin = first_region * kRegionBytes;
    const int64_t end =
        std::min(end_region * kRegionBytes, points_.out.count() * int64_t{sizeof(T)});
    kernels.copy_bytes(buffer.data(), points_.base.data + begin,
                       std::min(kRegionBytes, end - begin));
    for (int64_t at = begin; at < end; at += kTurnBytes) {
      if (at % kRegionBytes == 0) apply(at / kRegionBytes, buffer.as<T>());
      std::byte* place = buffer.data() + at % kRegionBytes;
      kernels.stream_bytes(points_.out.data + at, place, std::min(kTurnBytes, end - at));
      const int64_t next = at + kRegionBytes;
      if (next < end)
        kernels.copy_bytes(place, points_.base.data + next, std::min(kTurnBytes, end - next));
    }
  }

  const Machine& machine_;
  const PointScatter& points_;
  int64_t batches_;
  int64_t regions_;
  Scratch entries_;
  Scratch borders_;
};

template <class T>
bool scatter_as(const Machine& machine, const PointScatter& points) {
  return SortedPoints<T>(machine, points).run();
}

}  // namespace

bool gains_from_sorting(const Machine& machine, const PointScatter& points) {
  const int64_t size = size_of(points.out.dtype);
  const int64_t bytes = points.out.count() * size;
  const int64_t most_entry_bytes = 2 * std::max<int64_t>(size, sizeof(uint32_t));
  return machine.overflows_cache(2 * bytes) && bytes <= kMostRegions * kRegionBytes &&
         points.tuples.size >= kBatch &&
         points.tuples.size * most_entry_bytes <= kMostBytesPerThread * machine.pool.threads();
}

bool scatter_sorted_points(const Machine& machine, const PointScatter& points) {
  constexpr std::array kBySize{scatter_as<uint8_t>, scatter_as<uint16_t>, scatter_as<uint32_t>,
                               scatter_as<Bits64>, scatter_as<Bits128>};
  return kBySize[size_class(size_of(points.out.dtype))](machine, points);
}

}  // namespace foothill::cpu
