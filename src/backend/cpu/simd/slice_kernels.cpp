// Sums of norm terms, and scaling. Every instruction set adds in the same order.
#include <algorithm>

#include "backend/cpu/simd/storage.h"
#include "backend/cpu/simd/target.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

using math::kFloatsSuffice;
using Doubles = Pack<double>;
constexpr int64_t kLanes = Doubles::kLanes;

// A row is summed in this many interleaved sums, however wide the vectors are.
constexpr int64_t kPartialSums = 32;

template <class T>
T* row_of(const Block& block, int64_t row) {
  return reinterpret_cast<T*>(block.data) + row * block.row_stride;
}

template <int P>
HWY_INLINE Doubles plus_term(Doubles sum, Doubles x) {
  // The square of a float is exact as a double, so fusing changes no bit.
  if constexpr (P == 2) return hn::MulAdd(x.raw, x.raw, sum.raw);
  return sum + math::norm_term<P>(x);
}

// Adds the upper half of the numbers to the lower half, until one is left.
template <class D>
HWY_INLINE double fold_lanes(D /*lanes*/, hn::Vec<D> sums) {
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return hn::GetLane(sums);
  } else {
    const hn::Half<D> half;
    return fold_lanes(half, hn::Add(hn::LowerHalf(half, sums), hn::UpperHalf(half, sums)));
  }
}

template <int P, class T>
HWY_INLINE double sum_row(const T* row, int64_t count) {
  constexpr int64_t kPacks = kPartialSums / kLanes;
  std::array<Doubles, kPacks> sums;
  sums.fill(Doubles(0));
  const auto add = [&](const T* from) {
#pragma GCC unroll 16
    for (int64_t k = 0; k < kPacks; ++k) {
      sums[k] = plus_term<P>(sums[k], load_as_doubles(from + k * kLanes));
    }
  };
  int64_t i = 0;
  if constexpr (kFloatsSuffice<T>) {
    constexpr int64_t kTerms = 4;
    for (; i + kTerms * kPartialSums <= count; i += kTerms * kPartialSums) {
      prefetch_stream(row + i, kTerms * kPartialSums);
#pragma GCC unroll 8
      for (int64_t k = 0; k < kPacks; k += 2) {
        const auto term = [&](int64_t t) {
          return math::norm_term<P>(load(row + i + t * kPartialSums + k * kLanes));
        };
        const Pack<float> terms = (term(0) + term(1)) + (term(2) + term(3));
        sums[k] = sums[k] + lower_as_doubles(terms);
        sums[k + 1] = sums[k + 1] + upper_as_doubles(terms);
      }
    }
  }
  for (; i + kPartialSums <= count; i += kPartialSums) {
    prefetch_stream(row + i, kPartialSums);
    add(row + i);
  }
  if (i < count) {
    std::array<T, kPartialSums> padded;
    pad_with_zeros(padded, row + i, count - i);
    add(padded.data());
  }
#pragma GCC unroll 4
  for (int64_t half = kPacks / 2; half > 0; half /= 2) {
#pragma GCC unroll 8
    for (int64_t k = 0; k < half; ++k) sums[k] = sums[k] + sums[half + k];
  }
  return fold_lanes(Tag<double>{}, sums[0].raw);
}

template <int P, class T>
void sum_rows(double* sums, const Block& in, BlockShape shape) {
  for (int64_t r = 0; r < shape.rows; ++r) sums[r] += sum_row<P>(row_of<T>(in, r), shape.columns);
}

template <int P, int64_t Rows, class T>
HWY_INLINE void add_rows_to_columns(double* sums, const T* in, int64_t pitch, int64_t columns) {
  int64_t c = 0;
  for (; c + kLanes <= columns; c += kLanes) {
    Doubles sum = load(sums + c);
    for (int64_t r = 0; r < Rows; ++r) {
      prefetch_element(in, (r + Rows) * pitch + c);
      sum = plus_term<P>(sum, load_as_doubles(in + r * pitch + c));
    }
    store(sum, sums + c);
  }
  for (; c < columns; ++c) {
    for (int64_t r = 0; r < Rows; ++r)
      sums[c] += math::norm_term<P>(cast<double>(in[r * pitch + c]));
  }
}

template <int P, class T>
void sum_columns(double* sums, const Block& in, BlockShape shape) {
  constexpr int64_t kRowsAtOnce = 4;
  int64_t r = 0;
  for (; r + kRowsAtOnce <= shape.rows; r += kRowsAtOnce) {
    add_rows_to_columns<P, kRowsAtOnce>(sums, row_of<T>(in, r), in.row_stride, shape.columns);
  }
  for (; r < shape.rows; ++r) {
    add_rows_to_columns<P, 1>(sums, row_of<T>(in, r), in.row_stride, shape.columns);
  }
}

template <int P>
void sums_to_factors(double* sums, int64_t count, double max_norm) {
  for (int64_t i = 0; i < count; ++i) sums[i] = math::norm_factor<P>(sums[i], max_norm);
}

// Scales as many elements as a pack has floats.
template <bool OneFactor, class T>
HWY_INLINE void scale_pack(T* to, const T* from, double factor, const double* factors) {
  const Doubles lower = OneFactor ? Doubles(factor) : load(factors);
  const Doubles upper = OneFactor ? Doubles(factor) : load(factors + kLanes);
  if constexpr (kFloatsSuffice<T>) {
    store(load(from) * from_doubles<float>(lower, upper), to);
  } else {
    store_doubles(load_as_doubles(from) * lower, to);
    store_doubles(load_as_doubles(from + kLanes) * upper, to + kLanes);
  }
}

template <bool FactorPerRow, class T>
void scale(const Block& out, const Block& in, BlockShape shape, const double* factors,
           int64_t ahead) {
  const int64_t columns = shape.columns;
  for (int64_t r = 0; r < shape.rows; ++r) {
    T* to = row_of<T>(out, r);
    const T* from = row_of<T>(in, r);
    const double row_factor = FactorPerRow ? factors[r] : 0;
    int64_t c = 0;
    const auto scale_at = [&](int64_t at) {
      scale_pack<FactorPerRow>(to + at, from + at, row_factor,
                               FactorPerRow ? nullptr : factors + at);
    };
    constexpr int64_t kLine = kCacheLine / sizeof(T);
    for (; c + kLine <= columns; c += kLine) {
      prefetch_element<Cache::kSecondLevel>(from + c, ahead);
#pragma GCC unroll 4
      for (int64_t k = 0; k < kLine; k += 2 * kLanes) scale_at(c + k);
    }
    for (; c + 2 * kLanes <= columns; c += 2 * kLanes) scale_at(c);
    for (; c < columns; ++c) to[c] = math::scaled(from[c], FactorPerRow ? row_factor : factors[c]);
  }
}

template <class T>
void add_for_type(Kernels& kernels) {
  kernels.row_slices[ordinal(kDTypeOf<T>)] = {
      {sum_rows<0, T>, sum_rows<1, T>, sum_rows<2, T>, sum_rows<3, T>}, scale<true, T>};
  kernels.column_slices[ordinal(kDTypeOf<T>)] = {
      {sum_columns<0, T>, sum_columns<1, T>, sum_columns<2, T>, sum_columns<3, T>},
      scale<false, T>};
}

}  // namespace

void add_slice_kernels(Kernels& kernels) {
  kernels.sums_to_factors = {sums_to_factors<0>, sums_to_factors<1>, sums_to_factors<2>,
                             sums_to_factors<3>};
  add_for_type<Half>(kernels);
  add_for_type<BFloat16>(kernels);
  add_for_type<float>(kernels);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
