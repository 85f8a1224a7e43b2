// The kernels of tables/norm_sums.h.
#pragma once

#include "backend/cpu/simd/fold.h"
#include "backend/cpu/tables/norm_sums.h"
#include "math/scaled_difference.h"

namespace foothill::cpu::FOOTHILL_TARGET {

// V is a double or a pack of them.
template <class V, class T>
HWY_INLINE V load_wide(const T* from) {
  if constexpr (std::is_same_v<V, double>) {
    return *from;
  } else {
    return load_as<double>(from);
  }
}

template <class T, class V>
HWY_INLINE V normalized(V x, V mean, V rstd) {
  // The difference of two floats cannot overflow a double.
  if constexpr (std::is_same_v<T, float>) return (x - mean) * rstd;
  return math::scaled_difference(x, mean, rstd);
}

template <class T, bool HasGradient, bool HasWeights>
NormSums<double> sum_run(const T* source, const T* gradient, const T* weights, const T* out,
                         int64_t count, double mean, double rstd) {
  using Doubles = Pack<double>;
  // However wide the vectors are, each sum has this many running totals.
  constexpr int64_t kTotals = 8;
  constexpr int64_t kPacks = kTotals / Doubles::kLanes;
  const auto add = [&]<class V>(NormSums<V>& sums, int64_t i) {
    const V n = normalized<T>(load_wide<V>(source + i), V(mean), V(rstd));
    V factor = n;
    if constexpr (HasGradient) factor = load_wide<V>(gradient + i);
    if constexpr (HasWeights) factor = factor * load_wide<V>(weights + i);
    sums.normalized = sums.normalized + n;
    if constexpr (HasGradient) sums.gradient = sums.gradient + factor;
    sums.product = sums.product + factor * n;
  };
  std::array<NormSums<Doubles>, kPacks> packs;
  packs.fill({Doubles(0), Doubles(0), Doubles(0)});
  int64_t i = 0;
  for (; i + kTotals <= count; i += kTotals) {
    prefetch_stream(source + i);
    if constexpr (HasGradient) {
      prefetch_stream(gradient + i);
      prefetch_element<Cache::kSecondLevel>(out, i);
    }
#pragma GCC unroll 4
    for (int64_t p = 0; p < kPacks; ++p) add(packs[p], i + p * Doubles::kLanes);
  }
  NormSums<double> tail;
  for (; i < count; ++i) add(tail, i);
  const auto total = [&](Doubles NormSums<Doubles>::*member) {
    std::array<double, kTotals> x;
#pragma GCC unroll 4
    for (int64_t p = 0; p < kPacks; ++p) store(packs[p].*member, &x[p * Doubles::kLanes]);
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
  };
  using Packs = NormSums<Doubles>;
  return {total(&Packs::normalized) + tail.normalized, total(&Packs::gradient) + tail.gradient,
          total(&Packs::product) + tail.product};
}

template <class T>
NormSums<double> sum_all(const NormTile& tile, const void* weights, double mean, double rstd) {
  const auto sum = tile.gradient == nullptr ? sum_run<T, false, false>
                   : weights == nullptr     ? sum_run<T, true, false>
                                            : sum_run<T, true, true>;
  return sum(static_cast<const T*>(tile.source), static_cast<const T*>(tile.gradient),
             static_cast<const T*>(weights),
             static_cast<const T*>(tile.out != nullptr ? tile.out : tile.source),
             tile.shape.count(), mean, rstd);
}

// With a mean for each column, the sums of n are wanted too.
template <class T, bool Varies>
void add_rows(const NormTile& tile, NormSums<double*> sums, const double* means,
              const double* rstds, double shift) {
  const auto* source = static_cast<const T*>(tile.source);
  const auto* gradient = static_cast<const T*>(tile.gradient);
  const int64_t count = tile.shape.columns;
  const double one_mean = *means;
  const double one_rstd = *rstds;
  const auto add = [&]<class V>(V /*kind*/, int64_t element, int64_t column) {
    const auto add_to = [&](double* totals, V term) {
      const V sum = load_wide<V>(totals + column) + term;
      if constexpr (std::is_same_v<V, double>) {
        totals[column] = sum;
      } else {
        store(sum, totals + column);
      }
    };
    const V n = normalized<T>(load_wide<V>(source + element),
                              Varies ? load_wide<V>(means + column) : V(one_mean),
                              Varies ? load_wide<V>(rstds + column) : V(one_rstd)) -
                V(shift);
    const V factor = gradient != nullptr ? load_wide<V>(gradient + element) : n;
    if constexpr (Varies) add_to(sums.normalized, n);
    add_to(sums.gradient, factor);
    add_to(sums.product, factor * n);
  };
  constexpr int64_t kLanes = Pack<double>::kLanes;
  for (int64_t first = 0, end = tile.shape.count(); first < end; first += count) {
    int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      prefetch_element<Cache::kSecondLevel>(source, first + count + i);
      if (gradient != nullptr) prefetch_element<Cache::kSecondLevel>(gradient, first + count + i);
      add(Pack<double>(0), first + i, i);
    }
    for (; i < count; ++i) add(0.0, first + i, i);
  }
}

template <class T>
void add_to_columns(const NormTile& tile, const NormSums<double*>& sums, PerColumn mean,
                    const double* rstd, double shift) {
  (mean.varies ? add_rows<T, true> : add_rows<T, false>)(tile, sums,
                                                         static_cast<const double*>(mean.data),
                                                         rstd, shift);
}

template <class T, bool WeightVaries, bool MeanVaries>
void write_run(T* out, const T* source, const T* gradient, int64_t count,
               const NormFactors& given) {
  const auto factor = [](const void* data, auto varies) {
    const auto* values = static_cast<const T*>(data);
    return [=, first = *values](auto read) {
      if constexpr (decltype(varies)::value) return read(values);
      return decltype(read(values))(first);
    };
  };
  const std::bool_constant<MeanVaries> varies;
  const auto weight = factor(given.weight.data, std::bool_constant<WeightVaries>());
  const auto rstd = factor(given.rstd, varies);
  if (given.slope == nullptr) {
    return for_each_element<T>(count, [=](auto read, auto write) {
      write(out, read(gradient) * (rstd(read) * weight(read)));
    });
  }
  const auto mean = factor(given.mean.data, varies);
  const auto slope = factor(given.slope, varies);
  const auto offset = factor(given.offset, varies);
  for_each_element<T>(count, [=](auto read, auto write) {
    const auto through_statistics =
        math::scaled_difference(read(source), mean(read), slope(read)) + offset(read);
    write(out, (read(gradient) * weight(read) - through_statistics) * rstd(read));
  });
}

template <class T>
void write_gradient(const NormTile& tile, const NormFactors& factors) {
  const auto write = factors.mean.varies     ? write_run<T, true, true>
                     : factors.weight.varies ? write_run<T, true, false>
                                             : write_run<T, false, false>;
  const int64_t count = factors.weight.varies ? tile.shape.columns : tile.shape.count();
  for (int64_t first = 0; first < tile.shape.count(); first += count) {
    write(static_cast<T*>(tile.out) + first, static_cast<const T*>(tile.source) + first,
          static_cast<const T*>(tile.gradient) + first, count, factors);
  }
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
