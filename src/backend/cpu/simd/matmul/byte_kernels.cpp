// Products of two int8 matrices. Pairs of 16-bit products add up exactly in 32 bits.
#include <cstring>

#include "backend/cpu/simd/matmul/blocks.h"
#include "backend/cpu/simd/matmul/parts.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

// Three rows of sums and their operands fill 16 registers.
constexpr int64_t kColumns = 3;

// The sums from `row` and `column` on.
template <int64_t Rows>
HWY_INLINE void dot_tile(const Product& product, int64_t row, int64_t column) {
  const hn::ScalableTag<int32_t> lanes;
  const WordsOf<decltype(lanes)> words;
  const hn::Rebind<int8_t, decltype(words)> bytes;
  constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(words));
  std::array<const int8_t*, kColumns> b;
  for (int64_t c = 0; c < kColumns; ++c) {
    b[c] = row_of<int8_t>(product.b.transposed(), std::min(column + c, product.n - 1));
  }
  const int16_t* a = row_of<int16_t>(product.a, row);
  const int64_t pitch = product.a.row_stride;
  const int64_t next_tile = kColumns * product.b.column_stride;
  std::array<hn::Vec<decltype(lanes)>, Rows * kColumns> sums;
#pragma GCC unroll 9
  for (auto& sum : sums) sum = hn::Zero(lanes);

  const auto step = [&](int64_t i, const auto& fetch) __attribute__((always_inline)) {
    std::array<hn::Vec<decltype(words)>, kColumns> right;
#pragma GCC unroll 3
    for (int64_t c = 0; c < kColumns; ++c) {
      prefetch_element<Cache::kSecondLevel>(b[c], i + next_tile);
      right[c] = hn::PromoteTo(words, fetch(b[c] + i));
    }
#pragma GCC unroll 3
    for (int64_t r = 0; r < Rows; ++r) {
      const auto left = hn::LoadU(words, a + r * pitch + i);
#pragma GCC unroll 3
      for (int64_t c = 0; c < kColumns; ++c) {
        auto sum = hn::Add(sums[r * kColumns + c], multiply_pairs(lanes, left, right[c]));
        settle(sum);
        sums[r * kColumns + c] = sum;
      }
    }
  };
  int64_t i = 0;
  for (; i + kStep <= product.k; i += kStep) {
    step(i, [&](const int8_t* from) { return hn::LoadU(bytes, from); });
  }
  if (i < product.k) {
    step(i, [&](const int8_t* from) {
      std::array<int8_t, kStep> padded;
      pad_with_zeros(padded, from, product.k - i);
      return hn::LoadU(bytes, padded.data());
    });
  }
#pragma GCC unroll 9
  for (int64_t n = 0; n < Rows * kColumns; ++n) {
    if (column + n % kColumns >= product.n) continue;
    row_of<int32_t>(product.out, row + n / kColumns)[column + n % kColumns] =
        hn::GetLane(hn::SumOfLanes(lanes, sums[n]));
  }
}

template <int64_t Rows>
void dot_rows(const Product& product, int64_t row) {
  for (int64_t column = 0; column < product.n; column += kColumns) {
    dot_tile<Rows>(product, row, column);
  }
}

// Adds eight of b's rows, from `first` on, to the sums of one row of a. Rows beyond the last meet
// a's zeros.
HWY_INLINE void add_scaled_rows(const Product& product, int64_t row, int64_t first) {
  constexpr int64_t kPairs = 4;
  const hn::ScalableTag<int32_t> lanes;
  const WordsOf<decltype(lanes)> words;
  const hn::Rebind<int8_t, decltype(lanes)> bytes;
  std::array<const int8_t*, 2 * kPairs> b;
  for (int64_t r = 0; r < 2 * kPairs; ++r) {
    b[r] = row_of<int8_t>(product.b, std::min(first + r, product.k - 1));
  }
  std::array<int32_t, kPairs> pairs;
  std::memcpy(pairs.data(), row_of<int16_t>(product.a, row) + first, sizeof(pairs));
  int32_t* out = row_of<int32_t>(product.out, row);
  const int64_t columns = product.n;
  for (int64_t column = 0; column < columns; column += hn::MaxLanes(lanes)) {
    const auto load = [&](int64_t r) {
      return hn::PromoteTo(lanes, hn::LoadU(bytes, b[r] + column));
    };
    auto sums = hn::LoadU(lanes, out + column);
#pragma GCC unroll 4
    for (int64_t p = 0; p < kPairs; ++p) {
      const auto both = hn::OddEven(hn::BitCast(words, hn::ShiftLeft<16>(load(2 * p + 1))),
                                    hn::BitCast(words, load(2 * p)));
      sums =
          hn::Add(sums, multiply_pairs(lanes, both, hn::BitCast(words, hn::Set(lanes, pairs[p]))));
    }
    hn::StoreU(sums, lanes, out + column);
  }
}

// Reads b in the order in which it lies.
void sum_scaled_rows(const Product& product) {
  for (int64_t row = 0; row < product.m; ++row) {
    std::fill_n(row_of<int32_t>(product.out, row), product.n, 0);
  }
  for (int64_t first = 0; first < product.k; first += 8) {
    for (int64_t row = 0; row < product.m; ++row) add_scaled_rows(product, row, first);
  }
}

void dot_bytes(const Product& product) {
  if (product.b.row_stride != 1 && product.k > 1) return sum_scaled_rows(product);
  int64_t row = 0;
  for (; row + 3 <= product.m; row += 3) dot_rows<3>(product, row);
  if (product.m - row == 2) dot_rows<2>(product, row);
  if (product.m - row == 1) dot_rows<1>(product, row);
}

}  // namespace

void add_byte_kernels(MatmulKernels& kernels) { kernels.dot_bytes = dot_bytes; }

}  // namespace foothill::cpu::FOOTHILL_TARGET
