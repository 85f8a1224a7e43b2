#include <algorithm>
#include <limits>

#include "backend/cpu/simd/fold.h"
#include "backend/cpu/simd/target.h"
#include "backend/cpu/tables/reduce.h"
#include "math/operations.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

using math::abs;
using math::select;
using math::wrapping_add;

// A rule has an identity, what an element contributes, and how two contributions join.
template <class T, Fold Which>
struct Totalling {
  using Element = T;
  using Total = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  static constexpr Total kIdentity = Which == Fold::kProduct ? 1 : 0;

  template <class V>
  static HWY_INLINE V term(V x) {
    if constexpr (Which == Fold::kMagnitudes) {
      return abs(x);
    } else if constexpr (Which == Fold::kSquares) {
      return x * x;
    } else {
      return x;
    }
  }

  template <class V>
  static HWY_INLINE V join(V a, V b) {
    if constexpr (Which == Fold::kProduct) {
      return math::times(a, b);
    } else if constexpr (std::is_integral_v<T>) {
      return wrapping_add(a, b);
    } else {
      return a + b;
    }
  }
};

template <class T, bool Largest>
struct Extreme {
  using Element = T;
  using Total = T;
  using Limits = std::numeric_limits<T>;
  static constexpr T kIdentity = Limits::has_infinity
                                     ? (Largest ? -Limits::infinity() : Limits::infinity())
                                     : (Largest ? Limits::lowest() : Limits::max());

  template <class V>
  static HWY_INLINE V term(V x) {
    return x;
  }

  template <class V>
  static HWY_INLINE V join(V a, V b) {
    const auto beyond = Largest ? b > a : b < a;
    if constexpr (std::is_integral_v<T>) {
      return select(beyond, b, a);
    } else {
      return select(beyond || b != b, b, a);  // NOLINT(misc-redundant-expression)
    }
  }

  // Of equals and of NaNs, the earlier one stays. It has no branch, so that loops vectorise.
  static HWY_INLINE bool beats(T later, T earlier) {
    const bool within = Largest ? later <= earlier : later >= earlier;
    return static_cast<int>(within) + static_cast<int>(std::isnan(earlier)) == 0;
  }
};

template <class Rule>
auto* values_of(Totals totals) {
  return reinterpret_cast<typename Rule::Total*>(totals.values);
}

template <class Rule>
const auto* row_of(const Block& in, int64_t row) {
  return reinterpret_cast<const typename Rule::Element*>(in.data) + row * in.row_stride;
}

template <class Rule>
HWY_NOINLINE auto fold_row(const typename Rule::Element* row, int64_t count) {
  return fold_run(
      row, count, Rule::kIdentity, [](auto x) { return Rule::term(x); },
      [](auto a, auto b) { return Rule::join(a, b); });
}

template <class Rule>
void start(Totals totals, int64_t count) {
  std::fill_n(values_of<Rule>(totals), count, Rule::kIdentity);
}

template <class Rule>
void along(Totals totals, const Block& in, BlockShape shape, int64_t /*position*/) {
  auto* values = values_of<Rule>(totals);
  for (int64_t row = 0; row < shape.rows; ++row) {
    values[row] = Rule::join(values[row], fold_row<Rule>(row_of<Rule>(in, row), shape.columns));
  }
}

// For one row or four, which then share a load and a store of the totals.
template <class Rule, int Rows>
HWY_INLINE void add_rows(typename Rule::Total* values, const typename Rule::Element* in,
                         int64_t pitch, int64_t columns) {
  using Total = typename Rule::Total;
  const auto joined = [](auto element) {
    const auto term = [&](int row) { return Rule::term(element(row)); };
    if constexpr (Rows == 1) {
      return term(0);
    } else {
      return Rule::join(Rule::join(term(0), term(1)), Rule::join(term(2), term(3)));
    }
  };
  int64_t i = 0;
  for (; i + Pack<Total>::kLanes <= columns; i += Pack<Total>::kLanes) {
    const auto element = [&](int row) { return load_as<Total>(in + row * pitch + i); };
    store(Rule::join(load(values + i), joined(element)), values + i);
  }
  for (; i < columns; ++i) {
    const auto element = [&](int row) { return static_cast<Total>(in[row * pitch + i]); };
    values[i] = Rule::join(values[i], joined(element));
  }
}

template <class Rule>
void across(Totals totals, const Block& in, BlockShape shape, int64_t /*position*/) {
  auto* values = values_of<Rule>(totals);
  int64_t row = 0;
  for (; row + 4 <= shape.rows; row += 4) {
    add_rows<Rule, 4>(values, row_of<Rule>(in, row), in.row_stride, shape.columns);
  }
  for (; row < shape.rows; ++row) {
    add_rows<Rule, 1>(values, row_of<Rule>(in, row), in.row_stride, shape.columns);
  }
}

template <class Rule>
void merge(Totals totals, Totals later, int64_t count) {
  add_rows<Rule, 1>(values_of<Rule>(totals), values_of<Rule>(later), 0, count);
}

// The first element that equals `wanted` or is a NaN. There is one.
template <class T>
HWY_NOINLINE int64_t find(const T* row, int64_t count, T wanted) {
  int64_t i = 0;
  for (; i + Pack<T>::kLanes <= count; i += Pack<T>::kLanes) {
    const Pack<T> x = load(row + i);
    if (any(x == Pack<T>(wanted) || x != x)) break;  // NOLINT(misc-redundant-expression)
  }
  while (i + 1 < count && row[i] != wanted && !std::isnan(row[i])) ++i;
  return i;
}

template <class Rule>
void start_positions(Totals totals, int64_t count) {
  start<Rule>(totals, count);
  std::fill_n(totals.positions, count, 0);
}

// Few rows of a long reduction hold a new record, so few are searched.
template <class Rule>
void positions_along(Totals totals, const Block& in, BlockShape shape, int64_t position) {
  auto* values = values_of<Rule>(totals);
  for (int64_t row = 0; row < shape.rows; ++row) {
    const auto best = fold_row<Rule>(row_of<Rule>(in, row), shape.columns);
    if (!Rule::beats(best, values[row])) continue;
    values[row] = best;
    totals.positions[row] = position + find(row_of<Rule>(in, row), shape.columns, best);
  }
}

template <class Rule, class Position>
HWY_INLINE void take_records(Totals totals, const typename Rule::Element* later, int64_t count,
                             Position position) {
  auto* values = values_of<Rule>(totals);
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    const bool beats = Rule::beats(later[i], values[i]);
    values[i] = select(beats, later[i], values[i]);
    totals.positions[i] = select(beats, position(i), totals.positions[i]);
  }
}

template <class Rule>
void positions_across(Totals totals, const Block& in, BlockShape shape, int64_t position) {
  for (int64_t row = 0; row < shape.rows; ++row) {
    take_records<Rule>(totals, row_of<Rule>(in, row), shape.columns,
                       [=](int64_t) { return position + row; });
  }
}

template <class Rule>
void merge_positions(Totals totals, Totals later, int64_t count) {
  take_records<Rule>(totals, values_of<Rule>(later), count,
                     [=](int64_t i) { return later.positions[i]; });
}

template <class T>
void add_folds(ReduceKernels& table) {
  const auto entry = [&](Fold fold) -> FoldKernels& {
    return table.folds[static_cast<size_t>(fold)][ordinal(kDTypeOf<T>)];
  };
  const auto add_total = [&]<Fold Which>(Totalling<T, Which>) {
    using Rule = Totalling<T, Which>;
    using Merging = Totalling<typename Rule::Total, Which == Fold::kProduct ? Which : Fold::kSum>;
    entry(Which) = {kDTypeOf<typename Rule::Total>, start<Merging>, along<Rule>, across<Rule>,
                    merge<Merging>};
  };
  const auto add_extreme = [&]<class Rule>(Rule, Fold value, Fold position) {
    entry(value) = {kDTypeOf<T>, start<Rule>, along<Rule>, across<Rule>, merge<Rule>};
    entry(position) = {kDTypeOf<T>, start_positions<Rule>, positions_along<Rule>,
                       positions_across<Rule>, merge_positions<Rule>};
  };
  add_total(Totalling<T, Fold::kSum>{});
  add_total(Totalling<T, Fold::kProduct>{});
  if constexpr (std::is_floating_point_v<T>) {
    add_total(Totalling<T, Fold::kMagnitudes>{});
    add_total(Totalling<T, Fold::kSquares>{});
  }
  add_extreme(Extreme<T, true>{}, Fold::kMax, Fold::kPositionOfMax);
  add_extreme(Extreme<T, false>{}, Fold::kMin, Fold::kPositionOfMin);
}

// Some packs of the totals stay in registers while the rows pass.
template <class T, int64_t Packs>
HWY_INLINE void add_row_parts(Computed<T>* totals, const T* const* rows, const Computed<T>* factors,
                              int64_t count, int64_t first) {
  using Numbers = Pack<Computed<T>>;
  std::array<Numbers, Packs> sums;
#pragma GCC unroll 8
  for (int64_t p = 0; p < Packs; ++p) sums[p] = load(totals + first + p * Numbers::kLanes);
  for (int64_t r = 0; r < count; ++r) {
    prefetch_run(rows[count + r], first, Packs * Numbers::kLanes);
#pragma GCC unroll 8
    for (int64_t p = 0; p < Packs; ++p) {
      sums[p] = sums[p] + Numbers(factors[r]) * load(rows[r] + first + p * Numbers::kLanes);
    }
  }
#pragma GCC unroll 8
  for (int64_t p = 0; p < Packs; ++p) store(sums[p], totals + first + p * Numbers::kLanes);
}

template <class T>
void add_rows(void* all_totals, const void* const* all_rows, const void* all_factors, int64_t count,
              int64_t columns) {
  constexpr int64_t kLanes = Pack<Computed<T>>::kLanes;
  auto* totals = static_cast<Computed<T>*>(all_totals);
  const auto* rows = reinterpret_cast<const T* const*>(all_rows);
  const auto* factors = static_cast<const Computed<T>*>(all_factors);
  int64_t i = 0;
  for (; i + 8 * kLanes <= columns; i += 8 * kLanes)
    add_row_parts<T, 8>(totals, rows, factors, count, i);
  for (; i + kLanes <= columns; i += kLanes) add_row_parts<T, 1>(totals, rows, factors, count, i);
  for (; i < columns; ++i) {
    for (int64_t r = 0; r < count; ++r) totals[i] += factors[r] * cast<Computed<T>>(rows[r][i]);
  }
}

}  // namespace

void add_reduce_kernels(Kernels& kernels) {
  static constinit ReduceKernels table{};
  kernels.reduce = &table;
  add_folds<int32_t>(table);
  add_folds<int64_t>(table);
  add_folds<float>(table);
  add_folds<double>(table);
  table.add_rows[ordinal(DType::kF16)] = add_rows<Half>;
  table.add_rows[ordinal(DType::kBF16)] = add_rows<BFloat16>;
  table.add_rows[ordinal(DType::kF32)] = add_rows<float>;
  table.add_rows[ordinal(DType::kF64)] = add_rows<double>;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
