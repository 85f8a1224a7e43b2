#include <algorithm>
#include <cmath>

#include "backend/cpu/simd/exponent.h"
#include "backend/cpu/simd/fold.h"
#include "backend/cpu/simd/norm_sums.h"
#include "backend/cpu/simd/target.h"
#include "backend/cpu/tables/normalize.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

// The most elements that are summed before pairs of sums are.
constexpr int64_t kLongestSum = 4096;

constexpr auto kItself = [](auto x) { return x; };
constexpr auto kAdd = [](auto a, auto b) { return a + b; };

template <class T>
T* row_of(const Block& block, int64_t row) {
  return block.data == nullptr ? nullptr
                               : reinterpret_cast<T*>(block.data) + row * block.row_stride;
}

template <class T, class Function>
HWY_INLINE void transform(T* out, const T* in, int64_t count, Function function) {
  for_each_element<T>(count, [=](auto read, auto write) { write(out, function(read(in))); });
}

// A row's passes take turns to prefetch its output and the next row, so that no pass waits for
// memory.
template <class T, class Term>
double sum_of(const T* in, int64_t count, const T* upcoming, Term term) {
  if (count <= kLongestSum) return fold_run(in, count, 0.0, term, kAdd, upcoming);
  const int64_t half = (count / 2) & -64;
  return sum_of(in, half, upcoming, term) +
         sum_of(in + half, count - half, displaced(upcoming, half), term);
}

// What a NaN makes of it does not matter, since the sum of the exponentials will be a NaN.
template <class T>
HWY_INLINE T largest(const T* in, int64_t count) {
  return fold_run(in, count, -math::kInfinity<T>, kItself, []<class V>(V a, V b) {
    if constexpr (std::is_same_v<V, T>) {
      return std::max(a, b);
    } else {
      return V(hn::Max(a.raw, b.raw));
    }
  });
}

// The sum of exp(in - top). The terms go to `out` if they are kept.
template <bool Keeps>
HWY_INLINE double exponentials(float* out, const float* in, int64_t count, float top) {
  using Floats = Pack<float>;
  constexpr int64_t kTurn = 2 * Floats::kLanes;
  constexpr int64_t kSummedInFloats = 32 * kTurn;
  const int64_t whole = count & -kTurn;
  Pack<double> total(0.0);
  int64_t i = 0;
  while (i < whole) {
    Floats sum(0.0F);
    for (const int64_t end = std::min(whole, i + kSummedInFloats); i < end; i += kTurn) {
      // Meanwhile memory delivers the output's lines, and most likely the next row.
      prefetch_run<Cache::kSecondLevel>(in, count + i, kTurn);
      prefetch_run<Cache::kSecondLevel>(out, Keeps ? i + kStreamAhead / 4 : i, kTurn);
      const Floats a = load(in + i) - Floats(top);
      const Floats b = load(in + i + Floats::kLanes) - Floats(top);
      Floats first(0.0F);
      Floats second(0.0F);
      // Much of a row of attention scores is masked.
      if (!all(a < Floats(-88.0F) && b < Floats(-88.0F))) {
        first = math::flushed_exp(a);
        second = math::flushed_exp(b);
        sum = sum + (first + second);
      }
      if constexpr (Keeps) {
        store(first, out + i);
        store(second, out + i + Floats::kLanes);
      }
    }
    total = total + (lower_as_doubles(sum) + upper_as_doubles(sum));
  }
  if (i + Floats::kLanes <= count) {
    const Floats terms = math::flushed_exp(load(in + i) - Floats(top));
    if constexpr (Keeps) store(terms, out + i);
    total = total + (lower_as_doubles(terms) + upper_as_doubles(terms));
    i += Floats::kLanes;
  }
  double tail = 0;
  for (; i < count; ++i) {
    const float term = math::flushed_exp(in[i] - top);
    if constexpr (Keeps) out[i] = term;
    tail += term;
  }
  return hn::GetLane(hn::SumOfLanes(Tag<double>{}, total.raw)) + tail;
}

template <bool Keeps>
double exponentials(double* out, const double* in, int64_t count, double top) {
  if (count > 32) {
    const int64_t half = count / 2;
    return exponentials<Keeps>(out, in, half, top) +
           exponentials<Keeps>(out + half, in + half, count - half, top);
  }
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    const double term = std::exp(in[i] - top);
    if constexpr (Keeps) out[i] = term;
    sum += term;
  }
  return sum;
}

template <class T, bool Logarithm>
void softmax(const NormalizedRows& rows) {
  const int64_t count = rows.shape.columns;
  for (int64_t row = 0; row < rows.shape.rows; ++row) {
    const T* in = row_of<T>(rows.in, row);
    T* out = row_of<T>(rows.out, row);
    const T top = largest(in, count);
    const double sum = exponentials<!Logarithm>(out, in, count, top);
    if constexpr (Logarithm) {
      const auto logarithm = static_cast<T>(std::log(sum));
      transform(out, in, count, [=]<class V>(V x) { return x - V(top) - V(logarithm); });
    } else {
      const auto factor = static_cast<T>(1 / sum);
      transform(out, out, count, [=]<class V>(V x) { return x * V(factor); });
    }
  }
}

// Subtracts the mean and divides by the deviation. The mean is in two parts, since the deviation
// may be far smaller than its last place.
template <class T, bool Centres>
struct Standardise {
  T mean;
  T rest_of_mean;
  T rstd;

  template <class V>
  HWY_INLINE V operator()(V x) const {
    if constexpr (Centres) x = x - V(mean) - V(rest_of_mean);
    return x * V(rstd);
  }
};

template <class T, class Function>
HWY_INLINE void write_row(const NormalizedRows& rows, int64_t row, const T* in, Function normal) {
  const int64_t count = rows.shape.columns;
  T* out = row_of<T>(rows.out, row);
  const T* weight = row_of<T>(rows.weight, row);
  const T* bias = row_of<T>(rows.bias, row);
  if (rows.repeats > 1) {
    for (int64_t i = 0, channel = 0; i < count; i += rows.repeats, ++channel) {
      // Adding -0 changes nothing, not even a zero's sign.
      const T factor = weight != nullptr ? weight[channel] : T{1};
      const T shift = bias != nullptr ? bias[channel] : T{-0.0};
      transform(out + i, in + i, rows.repeats,
                [=]<class V>(V x) { return normal(x) * V(factor) + V(shift); });
    }
  } else if (weight != nullptr && bias == nullptr) {
    for_each_element<T>(
        count, [=](auto read, auto write) { write(out, normal(read(in)) * read(weight)); });
  } else {
    for_each_element<T>(count, [=](auto read, auto write) {
      auto x = normal(read(in));
      if (weight != nullptr) x = x * read(weight);
      if (bias != nullptr) x = x + read(bias);
      write(out, x);
    });
  }
}

template <class T, bool Centres>
void standardise(const NormalizedRows& rows) {
  const int64_t count = rows.shape.columns;
  constexpr bool kCorrects = Centres && std::is_same_v<T, double>;
  const auto divisor = static_cast<double>(count);
  for (int64_t row = 0; row < rows.shape.rows; ++row) {
    const T* in = row_of<T>(rows.in, row);
    double mean = 0;
    double correction = 0;  // For what a sum of doubles has lost.
    if constexpr (Centres) mean = sum_of<T>(in, count, row_of<T>(rows.out, row), kItself) / divisor;
    if constexpr (kCorrects) {
      correction = sum_of(in, count, in, [mean]<class V>(V x) { return x - V(mean); }) / divisor;
    }
    const double squares = sum_of(in, count, displaced(in, rows.in.row_stride), [=]<class V>(V x) {
      if constexpr (Centres) x = x - V(mean);
      if constexpr (kCorrects) x = x - V(correction);
      return x * x;
    });
    const double rstd = 1 / std::sqrt(squares / divisor + rows.epsilon);
    if (T* wanted = row_of<T>(rows.mean, row)) {
      *wanted = static_cast<T>(kCorrects && std::isfinite(mean) ? mean + correction : mean);
    }
    if (T* wanted = row_of<T>(rows.rstd, row)) *wanted = static_cast<T>(rstd);

    Standardise<T, Centres> normal{static_cast<T>(mean), static_cast<T>(correction),
                                   static_cast<T>(rstd)};
    if constexpr (std::is_same_v<T, float>) {
      normal.rest_of_mean = static_cast<float>(mean - normal.mean);
      if (!(rstd > 0x1p-60 && rstd < 0x1p60)) [[unlikely]] {
        // In floats, something might overflow or vanish on the way.
        float* out = row_of<float>(rows.out, row);
        for (int64_t i = 0; i < count; ++i) out[i] = static_cast<float>((in[i] - mean) * rstd);
        in = out;
        normal = {0, 0, 1};
      }
    }
    write_row(rows, row, in, normal);
  }
}

template <class T>
void add_kernels(NormalizeKernels& table) {
  constexpr size_t kType = ordinal(kDTypeOf<T>);
  table.softmax[kType] = softmax<T, false>;
  table.log_softmax[kType] = softmax<T, true>;
  table.root_mean_square[kType] = standardise<T, false>;
  table.standard[kType] = standardise<T, true>;
  table.sums[kType] = {sum_all<T>, add_to_columns<T>, write_gradient<T>};
}

}  // namespace

void add_normalize_kernels(Kernels& kernels) {
  static constinit NormalizeKernels table{};
  kernels.normalize = &table;
  add_kernels<float>(table);
  add_kernels<double>(table);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
