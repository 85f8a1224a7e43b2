#include <algorithm>
#include <cmath>

#include "backend/cpu/primitives/substitute.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/reduce.h"

namespace foothill::cpu {
namespace {

using enum ReduceSegments::Role;
using Kind = ReduceSegments::Kind;

constexpr int64_t kColumnsAtOnce = 512;
constexpr int64_t kRowsAtOnce = 8;

Block row_of(const Operand& matrix, int64_t row, int64_t column) {
  return Block{matrix.data, matrix.dtype, matrix.stride(0), matrix.stride(1)}.at(row, column);
}

template <class T>
class SegmentReducer {
 public:
  SegmentReducer(const Machine& machine, const ReduceSegments& reduce, Operands operands)
      : kernels_(machine.kernels),
        reduce_(reduce),
        operands_(operands),
        source_(operands[kSource]),
        index_(operands[kIndex], DType::kI64),
        segments_(operands[kSegments], DType::kI64),
        length_(operands[kIndex].count()) {
    index_.loaded(machine);
    segments_.loaded(machine);
    if (operands[kFactors]) factors_.emplace(operands[kFactors], kDTypeOf<T>).loaded(machine);
  }

  bool has_bad_index() const {
    return !std::ranges::all_of(std::span(index_.as<int64_t>(), length_),
                                [&](int64_t row) { return is_row(row); });
  }

  void operator()(int64_t begin, int64_t end) const {
    const int64_t* segments = segments_.as<int64_t>();
    const int64_t width = source_.shape()[1];
    Range members{0, std::lower_bound(segments, segments + length_, begin) - segments};
    for (int64_t segment = begin; segment < end; ++segment) {
      int64_t size = 0;
      for (members.begin = members.end; members.end < length_ && segments[members.end] == segment;
           ++members.end) {
        size += static_cast<int64_t>(counts(index_.as<int64_t>()[members.end]));
      }
      if (const Operand& sizes = operands_[kSizes]) {
        *reinterpret_cast<int64_t*>(sizes.at(segment * sizes.stride(0))) = size;
      }
      for (int64_t first = 0; first < width; first += kColumnsAtOnce) {
        reduce(segment, members, size, {first, std::min(first + kColumnsAtOnce, width)});
      }
    }
  }

 private:
  bool is_row(int64_t row) const { return row >= 0 && row < source_.shape()[0]; }
  bool counts(int64_t row) const { return row != reduce_.ignored_index && is_row(row); }

  T factor_of(int64_t member) const { return factors_ ? factors_->template as<T>()[member] : 1; }

  // Calls visit(member, its row's number, the row's columns as T).
  template <class Visit>
  void for_each_staged(Range members, Range columns, const Visit& visit) const {
    std::array<T, kColumnsAtOnce> terms;
    for (int64_t member = members.begin; member < members.end; ++member) {
      const int64_t row = index_.as<int64_t>()[member];
      if (!counts(row)) continue;
      copy_block(kernels_, dense_block(terms.data()), row_of(source_, row, columns.begin),
                 {1, columns.size()});
      visit(member, row, terms.data());
    }
  }

  void add(T* totals, Range members, Range columns) const {
    if (source_.stride(1) != 1) {
      return for_each_staged(members, columns,
                             [&](int64_t member, int64_t /*row*/, const T* terms) {
                               const T factor = factor_of(member);
                               const std::array<const void*, 2> rows{terms, terms};
                               kernels_.reduce->add_rows[ordinal(kDTypeOf<T>)](
                                   totals, rows.data(), &factor, 1, columns.size());
                             });
    }
    const int64_t* index = index_.as<int64_t>();
    const auto address = [&](int64_t row) { return row_of(source_, row, columns.begin).data; };
    std::array<const void*, 2 * kRowsAtOnce> rows;
    std::array<T, kRowsAtOnce> factors;
    for (int64_t member = members.begin; member < members.end;) {
      int64_t count = 0;
      for (; member < members.end && count < kRowsAtOnce; ++member) {
        const int64_t row = index[member];
        if (!counts(row)) continue;
        rows[count] = address(row);
        factors[count++] = factor_of(member);
      }
      for (int64_t i = 0; i < count; ++i) {
        const int64_t later = index[std::min(member + kRowsAtOnce - count + i, length_ - 1)];
        rows[count + i] = is_row(later) ? address(later) : rows[i];
      }
      kernels_.reduce->add_rows[ordinal(source_.dtype)](totals, rows.data(), factors.data(), count,
                                                        columns.size());
    }
  }

  // The first of equals wins, and a NaN beats every number.
  void find_maxima(T* maxima, int64_t* winners, Range members, Range columns) const {
    std::fill_n(winners, columns.size(), 0);
    bool is_first = true;
    for_each_staged(members, columns, [&](int64_t /*member*/, int64_t row, const T* terms) {
      for (int64_t i = 0; i < columns.size(); ++i) {
        const bool wins = is_first || (!(terms[i] <= maxima[i]) && !std::isnan(maxima[i]));
        winners[i] = wins ? row : winners[i];
        maxima[i] = wins ? terms[i] : maxima[i];
      }
      is_first = false;
    });
  }

  void reduce(int64_t segment, Range members, int64_t size, Range columns) const {
    const int64_t count = columns.size();
    std::array<T, kColumnsAtOnce> totals;
    std::array<int64_t, kColumnsAtOnce> winners;
    std::fill_n(totals.begin(), count, T{0});
    if (reduce_.kind == Kind::kMax) {
      find_maxima(totals.data(), winners.data(), members, columns);
    } else {
      add(totals.data(), members, columns);
    }
    if (reduce_.kind == Kind::kMean && size > 0) {
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) totals[i] /= static_cast<T>(size);
    }
    const auto store = [&](const Operand& out, const Block& row) {
      if (out) copy_block(kernels_, row_of(out, segment, columns.begin), row, {1, count});
    };
    store(operands_[kOut], dense_block(totals.data()));
    store(operands_[kWinners], dense_block(winners.data()));
  }

  const Kernels& kernels_;
  const ReduceSegments& reduce_;
  Operands operands_;
  const Operand& source_;
  Substitute index_;
  Substitute segments_;
  std::optional<Substitute> factors_;
  int64_t length_;
};

template <class T>
Outcome reduce_segments(const Machine& machine, const ReduceSegments& reduce, Operands operands) {
  const SegmentReducer<T> reducer(machine, reduce, operands);
  const Dims& shape = operands[kOut].shape();
  if (shape[0] > 0) {
    const int64_t rows_per_segment = 1 + operands[kIndex].count() / shape[0];
    machine.pool.parallel_for(shape[0], grain_for(rows_per_segment * shape[1]), reducer);
  }
  return reducer.has_bad_index() ? Outcome::kBadIndex : Outcome::kDone;
}

}  // namespace

Outcome run(const Machine& machine, const ReduceSegments& reduce, Operands operands) {
  return operands[kSource].dtype == DType::kF64 ? reduce_segments<double>(machine, reduce, operands)
                                                : reduce_segments<float>(machine, reduce, operands);
}

}  // namespace foothill::cpu
