// Products with few rows, which read b where it lies.
#include "backend/cpu/simd/matmul/blocks.h"
#include "backend/cpu/simd/matmul/parts.h"
#include "base/arithmetic.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

template <class T>
HWY_INLINE Pack<Computed<T>> load_first(const T* from, int64_t count) {
  std::array<T, Pack<Computed<T>>::kLanes> padded;
  pad_with_zeros(padded, from, count);
  return load(padded.data());
}

// Rows by four columns, from `row` on. Meanwhile it prefetches b, `ahead` further on.
template <class T, int64_t Rows>
HWY_INLINE void dot_tile(const Product& product, int64_t row, int64_t tile, int64_t ahead) {
  const Quarters quarters(product.n);
  using Sum = Computed<T>;
  const Tag<Sum> lanes;
  constexpr int64_t kLanes = Pack<Sum>::kLanes;
  constexpr int64_t kLine = kCacheLine / sizeof(T);
  std::array<const T*, 4> b;
  for (int64_t c = 0; c < 4; ++c) {
    b[c] = row_of<T>(product.b.transposed(), quarters.column(tile, c));
  }
  const Sum* a = row_of<Sum>(product.a, row);
  const int64_t pitch = product.a.row_stride;
  std::array<std::array<hn::Vec<Tag<Sum>>, 4>, Rows> sums;
  for (auto& of_row : sums) of_row.fill(hn::Zero(lanes));

  const auto step = [&](int64_t i, const auto& fetch) __attribute__((always_inline)) {
    std::array<Pack<Sum>, Rows> left;
    for (int64_t r = 0; r < Rows; ++r) left[r] = fetch(a + r * pitch + i);
#pragma GCC unroll 4
    for (int64_t c = 0; c < 4; ++c) {
      const Pack<Sum> right = fetch(b[c] + i);
      for (int64_t r = 0; r < Rows; ++r)
        sums[r][c] = hn::MulAdd(left[r].raw, right.raw, sums[r][c]);
    }
  };
  const auto whole = [](const auto* from) { return load(from); };
  const int64_t k = product.k;
  int64_t i = 0;
  for (; i + kLine <= k; i += kLine) {
    for (const T* from : b) prefetch_element(from, i + ahead);
#pragma GCC unroll 4
    for (int64_t j = 0; j < kLine; j += kLanes) step(i + j, whole);
  }
  for (; i + kLanes <= k; i += kLanes) step(i, whole);
  if (i < k) step(i, [&](const auto* from) { return load_first(from, k - i); });
  for (int64_t r = 0; r < Rows; ++r) {
    store_totals(lanes, sums[r], row_of<Sum>(product.out, row + r), quarters, tile);
  }
}

template <class T>
void dot_columns(const Product& product) {
  constexpr int64_t kAhead = kQuarterAhead / sizeof(T);
  // Short columns with gaps between them are fetched a column or more ahead.
  const int64_t stride = product.b.column_stride;
  const int64_t ahead =
      stride == product.k || product.k > 4 * kAhead ? kAhead : ceil_div(kAhead, product.k) * stride;
  for (int64_t tile = 0; tile < Quarters(product.n).length; ++tile) {
    int64_t row = 0;
    for (; row + 3 <= product.m; row += 3) dot_tile<T, 3>(product, row, tile, ahead);
    for (; row < product.m; ++row) dot_tile<T, 1>(product, row, tile, ahead);
  }
}

// Adds `Count` of b's rows, from `first` on, to each row of out.
template <class T, int64_t Count>
HWY_INLINE void add_rows(const Product& product, int64_t first) {
  using Sum = Computed<T>;
  constexpr int64_t kLanes = Pack<Sum>::kLanes;
  const T* b = row_of<T>(product.b, first);
  const int64_t pitch = product.b.row_stride;
  const int64_t n = product.n;
  for (int64_t row = 0; row < product.m; ++row) {
    std::array<Sum, Count> factors;
    std::copy_n(row_of<Sum>(product.a, row) + first, Count, factors.data());
    Sum* out = row_of<Sum>(product.out, row);
    int64_t i = 0;
    for (; i + kLanes <= n; i += kLanes) {
      Pack<Sum> sum = load(out + i);
      for (int64_t j = 0; j < Count; ++j) {
        prefetch_element(b, (Count + j) * pitch + i);
        sum = hn::MulAdd(Pack<Sum>(factors[j]).raw, load(b + j * pitch + i).raw, sum.raw);
      }
      store(sum, out + i);
    }
    for (; i < n; ++i) {
      for (int64_t j = 0; j < Count; ++j) out[i] += factors[j] * cast<Sum>(b[j * pitch + i]);
    }
  }
}

template <class T>
void add_scaled_rows(const Product& product) {
  for (int64_t row = 0; row < product.m; ++row) {
    std::fill_n(row_of<Computed<T>>(product.out, row), product.n, 0);
  }
  int64_t done = 0;
  for (; done + 4 <= product.k; done += 4) add_rows<T, 4>(product, done);
  for (; done < product.k; ++done) add_rows<T, 1>(product, done);
}

}  // namespace

void add_float_kernels(MatmulKernels& kernels) {
  for_each_element_type([&]<class T>(std::type_identity<T>) {
    constexpr size_t kIndex = ordinal(kDTypeOf<T>);
    if constexpr (kFloats.contains(kDTypeOf<T>)) {
      kernels.dot_columns[kIndex] = dot_columns<T>;
      kernels.add_scaled_rows[kIndex] = add_scaled_rows<T>;
    }
  });
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
