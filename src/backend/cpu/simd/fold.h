// Loops over a run of elements. A fold has the same order on every instruction set.
#pragma once

#include "backend/cpu/simd/storage.h"
#include "math/lanes.h"

namespace foothill::cpu::FOOTHILL_TARGET {

// Total is T, or the type of twice its width.
template <class Total, class T>
HWY_INLINE Pack<Total> load_as(const T* from) {
  if constexpr (std::is_same_v<Total, T>) {
    return load(from);
  } else {
    return hn::PromoteTo(Tag<Total>{}, hn::LoadU(hn::Rebind<T, Tag<Total>>{}, from));
  }
}

// Calls body(read, write) for whole packs and then for single elements.
template <class T, class Body>
HWY_INLINE void for_each_element(int64_t count, Body body) {
  int64_t i = 0;
#pragma GCC unroll 2
  for (; i + Pack<T>::kLanes <= count; i += Pack<T>::kLanes) {
    body([i](const T* row) { return load(row + i); }, [i](T* row, auto x) { store(x, row + i); });
  }
  for (; i < count; ++i) {
    body([i](const T* row) { return row[i]; }, [i](T* row, T x) { row[i] = x; });
  }
}

// Joins term(x) of all elements. Both functions take packs as well as plain numbers. Meanwhile it
// prefetches as many elements from `upcoming` on, if there is such a pointer.
template <class Total, class T, class Term, class Join, class... Upcoming>
HWY_INLINE Total fold_run(const T* in, int64_t count, Total identity, Term term, Join join,
                          const Upcoming*... upcoming) {
  // However wide the vectors are, there are this many running totals.
  constexpr int64_t kTotals = 128 / sizeof(Total);
  constexpr int64_t kLanes = Pack<Total>::kLanes;
  constexpr int64_t kPacks = kTotals / kLanes;
  const int64_t whole = count & -kTotals;
  Total tail = identity;
  for (int64_t i = whole; i < count; ++i) tail = join(tail, term(static_cast<Total>(in[i])));
  if (whole == 0) return tail;

  std::array<Pack<Total>, kPacks> packs;
  packs.fill(Pack<Total>(identity));
  for (int64_t i = 0; i < whole; i += kTotals) {
    (prefetch_run(upcoming, i, kTotals), ...);
#pragma GCC unroll 8
    for (int64_t p = 0; p < kPacks; ++p) {
      packs[p] = join(packs[p], term(load_as<Total>(in + i + p * kLanes)));
    }
  }
#pragma GCC unroll 4
  for (int64_t half = kPacks / 2; half > 0; half /= 2) {
#pragma GCC unroll 4
    for (int64_t p = 0; p < half; ++p) packs[p] = join(packs[p], packs[p + half]);
  }
  std::array<Total, kLanes> lanes;
  store(packs[0], lanes.data());
#pragma GCC unroll 4
  for (int64_t half = kLanes / 2; half > 0; half /= 2) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < half; ++i) lanes[i] = join(lanes[i], lanes[i + half]);
  }
  return join(lanes[0], tail);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
