#pragma once

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/tables/matmul.h"

namespace foothill::cpu::FOOTHILL_TARGET {

template <class T>
HWY_INLINE T* row_of(const Block& block, int64_t row) {
  return reinterpret_cast<T*>(block.data) + row * block.row_stride;
}

// Transposes each 128 bits of four vectors of 32-bit lanes.
template <class D>
HWY_INLINE std::array<hn::Vec<D>, 4> transpose_blocks(D lanes, std::array<hn::Vec<D>, 4> rows) {
#pragma GCC unroll 2
  for (int round = 0; round < 2; ++round) {
    rows = {
        hn::InterleaveLower(lanes, rows[0], rows[2]), hn::InterleaveUpper(lanes, rows[0], rows[2]),
        hn::InterleaveLower(lanes, rows[1], rows[3]), hn::InterleaveUpper(lanes, rows[1], rows[3])};
  }
  return rows;
}

template <class D>
using WordsOf = hn::Repartition<int16_t, D>;

// Each 32-bit lane gets the sum of its two products. Highway 1.0.3 has this only in an order that
// depends on the target.
template <class D>
HWY_INLINE hn::Vec<D> multiply_pairs(D /*sums*/, hn::Vec<WordsOf<D>> a, hn::Vec<WordsOf<D>> b) {
#ifdef __aarch64__
  return hn::Vec<D>(vpaddq_s32(vmull_s16(vget_low_s16(a.raw), vget_low_s16(b.raw)),
                               vmull_high_s16(a.raw, b.raw)));
#else
  if constexpr (hn::MaxLanes(D{}) == 4) {
    return hn::Vec<D>{_mm_madd_epi16(a.raw, b.raw)};
  } else if constexpr (hn::MaxLanes(D{}) == 8) {
    return hn::Vec<D>{_mm256_madd_epi16(a.raw, b.raw)};
  } else {
    return hn::Vec<D>{_mm512_madd_epi16(a.raw, b.raw)};
  }
#endif
}

// Keeps the compiler from reordering a long sum into a tree, for which it lacks the registers.
template <class V>
HWY_INLINE void settle(V& sum) {
#ifdef __aarch64__
  asm("" : "+w"(sum.raw));
#else
  asm("" : "+v"(sum.raw));
#endif
}

using FourFloats = hn::FixedTag<float, 4>;

template <class D>
HWY_INLINE hn::Vec<FourFloats> add_blocks(D /*floats*/, hn::Vec<D> values) {
  if constexpr (hn::MaxLanes(D{}) == 4) {
    return values;
  } else {
    const hn::Half<D> half;
    return add_blocks(half, hn::Add(hn::LowerHalf(half, values), hn::UpperHalf(half, values)));
  }
}

// Memory serves four distant sequences much faster than one. So a tile of four dot products takes a
// column from each quarter of the columns.
struct Quarters {
  explicit Quarters(int64_t columns) : count(columns), length((columns + 3) / 4) {}

  // The last column stands in for those that are missing.
  int64_t column(int64_t tile, int64_t quarter) const {
    return std::min(quarter * length + tile, count - 1);
  }

  int64_t count;
  int64_t length;  // And the number of tiles.
};

// In bytes, along each of the four.
inline constexpr int64_t kQuarterAhead = 1024;

// Stores the total of each of a tile's vectors in its column.
template <class D>
HWY_INLINE void store_totals(D lanes, const std::array<hn::Vec<D>, 4>& sums, hn::TFromD<D>* to,
                             const Quarters& quarters, int64_t tile) {
  std::array<hn::TFromD<D>, 4> totals;
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    const auto turned = transpose_blocks(lanes, sums);
    const auto four =
        add_blocks(lanes, hn::Add(hn::Add(turned[0], turned[1]), hn::Add(turned[2], turned[3])));
    hn::StoreU(four, FourFloats{}, totals.data());
  } else {
    for (size_t i = 0; i < 4; ++i) totals[i] = hn::GetLane(hn::SumOfLanes(lanes, sums[i]));
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < 4; ++i) to[quarters.column(tile, i)] = totals[i];
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
