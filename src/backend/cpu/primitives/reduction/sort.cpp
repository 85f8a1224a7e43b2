#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "backend/cpu/bits.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/reduction/row_loop.h"
#include "backend/cpu/primitives/reduction/source.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

// Shorter rows do not repay a radix sort's tables.
constexpr int64_t kShortestRadixSort = 64;

template <class Word>
struct Entry {
  Word key;
  Word position;
};

// Keys are in the order of the values. Both zeros have one key, and all NaNs the largest.
template <class T>
BitsOf<T> key_of(T value) {
  using Key = BitsOf<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(value) ^ kSign;
  } else {
    const auto bits = std::bit_cast<Key>(value + 0);
    const Key negative = -(bits >> (8 * sizeof(Key) - 1));
    return std::isnan(value) ? std::numeric_limits<Key>::max() : bits ^ (negative | kSign);
  }
}

// An entry's place is the number of those that precede it. Counting them takes no branches.
template <class Word>
const Entry<Word>* sort_by_counting(const Entry<Word>* entries, Entry<Word>* spare, int64_t count) {
  std::array<Word, kShortestRadixSort> keys;
  for (int64_t i = 0; i < count; ++i) keys[i] = entries[i].key;
  std::array<uint8_t, kShortestRadixSort> equals_placed{};
  for (int64_t i = 0; i < count; ++i) {
    Word smaller = 0;
#pragma omp simd reduction(+ : smaller)
    for (int64_t j = 0; j < count; ++j) smaller += static_cast<Word>(keys[j] < keys[i]);
    spare[smaller + equals_placed[smaller]++] = entries[i];
  }
  return spare;
}

template <class Word>
const Entry<Word>* sort_by_digits(Entry<Word>* entries, Entry<Word>* spare, int64_t count) {
  const auto digit = [](const Entry<Word>& entry, size_t place) {
    return static_cast<uint8_t>(entry.key >> (8 * place));
  };
  std::array<std::array<Word, 256>, sizeof(Word)> tallies{};
  for (int64_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (size_t place = 0; place < sizeof(Word); ++place)
      ++tallies[place][digit(entries[i], place)];
  }
  for (size_t place = 0; place < sizeof(Word); ++place) {
    auto& next = tallies[place];
    if (next[digit(entries[0], place)] == static_cast<Word>(count)) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Word{0});
    for (int64_t i = 0; i < count; ++i) {
      const Entry<Word> entry = entries[i];
      spare[next[digit(entry, place)]++] = entry;
    }
    std::swap(entries, spare);
  }
  return entries;
}

// Keeps the entries that may yet be among the first `wanted`, and thins them out now and then. Few
// elements of a long row get that far.
template <class T>
void select_first(const T* in, int64_t length, int64_t wanted, BitsOf<T> flip,
                  Entry<BitsOf<T>>* entries) {
  using Word = BitsOf<T>;
  const auto precedes = [](const Entry<Word>& a, const Entry<Word>& b) {
    return a.key != b.key ? a.key < b.key : a.position < b.position;
  };
  const int64_t room = 2 * wanted;
  int64_t kept = 0;
  int64_t i = 0;
  for (; i < room; ++i) entries[kept++] = {key_of(in[i]) ^ flip, static_cast<Word>(i)};
  while (true) {
    std::nth_element(entries, entries + wanted - 1, entries + kept, precedes);
    if (i == length) break;
    const Word bound = entries[wanted - 1].key;
    const T worst = in[entries[wanted - 1].position];
    for (kept = wanted; i < length && kept < room; ++i) {
      if (flip != 0 ? in[i] <= worst : in[i] >= worst) [[likely]] {
        continue;
      }
      const Word key = key_of(in[i]) ^ flip;
      if (key < bound) entries[kept++] = {key, static_cast<Word>(i)};
    }
  }
  std::sort(entries, entries + wanted, precedes);
}

struct Rows {
  int64_t length;
  int64_t wanted;  // How many of each row's results.
  bool descending;
};

// The blocks are the positions, the source and, unless their data is null, the values.
template <class T>
void sort_rows(const RowBatch& batch, Rows rows) {
  using Word = BitsOf<T>;
  const auto [length, wanted, descending] = rows;
  const bool selects = length >= kShortestRadixSort && wanted <= length / 16;
  const Scratch scratch(2 * (selects ? wanted : length) * int64_t{sizeof(Entry<Word>)});
  auto* entries = scratch.as<Entry<Word>>();
  const Word flip = descending ? std::numeric_limits<Word>::max() : 0;
  for (int64_t row = 0; row < batch.rows; ++row) {
    const auto* in = reinterpret_cast<const T*>(batch.blocks[1].at(row, 0).data);
    const Entry<Word>* sorted = entries;
    if (selects) {
      select_first(in, length, wanted, flip, entries);
    } else {
      for (int64_t i = 0; i < length; ++i)
        entries[i] = {key_of(in[i]) ^ flip, static_cast<Word>(i)};
      sorted = length < kShortestRadixSort ? sort_by_counting(entries, entries + length, length)
                                           : sort_by_digits(entries, entries + length, length);
    }
    // The values come first, since the positions may replace the source.
    if (batch.blocks[2].data != nullptr) {
      auto* values = reinterpret_cast<T*>(batch.blocks[2].at(row, 0).data);
      for (int64_t i = 0; i < wanted; ++i) values[i] = in[sorted[i].position];
    }
    auto* positions = reinterpret_cast<int64_t*>(batch.blocks[0].at(row, 0).data);
    for (int64_t i = 0; i < wanted; ++i) positions[i] = static_cast<int64_t>(sorted[i].position);
  }
}

// For outputs whose rows are shorter than the source's. The kernel sees operands as `dtype`.
void sort_partly(const Machine& machine, Operands operands, DType dtype, Rows rows,
                 void (*kernel)(const RowBatch&, Rows)) {
  const size_t last = operands[0].rank() - 1;
  const Axes axes =
      axes_of(operands[0].shape(),
              {operands[0].strides(), operands[1].strides(), operands.back().strides()}, last);
  const bool is_staged = operands[1].dtype != dtype || operands[1].stride(last) != 1;
  machine.pool.parallel_for(
      iteration_count(axes), grain_for(rows.length), [&](int64_t begin, int64_t end) {
        const Scratch scratch((2 * rows.wanted + (is_staged ? rows.length : 0)) * 8);
        const Block positions{scratch.data(), DType::kI64, 0, 1};
        const Block values{positions.at(0, rows.wanted).data, dtype, 0, 1};
        const Block staged{positions.at(0, 2 * rows.wanted).data, dtype, 0, 1};
        Odometer at(axes, begin);
        const auto row_of = [&](size_t k) {
          return Block{operands[k].at(at.offset(k)), operands[k].dtype, 0,
                       operands[k].stride(last)};
        };
        RowBatch batch{};
        batch.rows = 1;
        batch.blocks[0] = positions;
        batch.blocks[2] = values;
        for (int64_t row = begin; row < end; ++row, at.advance()) {
          if (is_staged) copy_block(machine.kernels, staged, row_of(1), {1, rows.length});
          batch.blocks[1] = is_staged ? staged : row_of(1);
          kernel(batch, rows);
          copy_block(machine.kernels, row_of(0), positions, {1, rows.wanted});
          if (operands.size() > 2) copy_block(machine.kernels, row_of(2), values, {1, rows.wanted});
        }
      });
}

}  // namespace

// Outputs with shorter rows than the source's get the first of the results.
Outcome run(const Machine& machine, const Sort& sort, Operands operands) {
  const Operand& source = operands[1];
  if (operands[0].count() == 0) return Outcome::kDone;
  const int64_t length = source.shape().back();
  // An entry's position is as wide as its key.
  const bool is_wide = size_of(kernel_dtype(source.dtype)) == 8 || length > UINT32_MAX;
  const bool is_float = kFloats.contains(source.dtype);
  const DType dtype = is_wide ? (is_float ? DType::kF64 : DType::kI64) : kernel_dtype(source.dtype);
  const auto kernel = is_wide ? (is_float ? sort_rows<double> : sort_rows<int64_t>)
                              : (is_float ? sort_rows<float> : sort_rows<int32_t>);
  const Rows extent{length, operands[0].shape().back(), sort.descending};
  if (extent.wanted < length) {
    sort_partly(machine, operands, dtype, extent, kernel);
    return Outcome::kDone;
  }
  SmallVector<RowOperand, 3> rows{{operands[0], DType::kI64, true}, {source, dtype}};
  if (operands.size() > 2) rows.push_back({operands[2], dtype, true});
  for_each_row_batch(machine, {rows.data(), rows.size()}, 1,
                     [&](const RowBatch& batch) { kernel(batch, extent); });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
