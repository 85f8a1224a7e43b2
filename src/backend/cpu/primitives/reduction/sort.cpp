#include <algorithm>
#include <numeric>

#include "backend/cpu/primitives/reduction/long_sort.h"
#include "backend/cpu/primitives/reduction/row_loop.h"
#include "backend/cpu/primitives/reduction/sort_keys.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {
namespace {

// With 64-bit keys, a longer row's entries would take four times its memory, and eight passes.
constexpr int64_t kLongestCachedRow = 128 * kKiB;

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
  const int64_t room = 2 * wanted;
  int64_t kept = 0;
  int64_t i = 0;
  for (; i < room; ++i) entries[kept++] = {key_of(in[i]) ^ flip, static_cast<Word>(i)};
  while (true) {
    std::nth_element(entries, entries + wanted - 1, entries + kept);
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
  std::sort(entries, entries + wanted);
}

struct Rows {
  int64_t length;
  int64_t wanted;  // How many of each row's results.
  bool descending;

  bool wants_few() const { return length >= kShortestRadixSort && wanted <= length / 16; }
};

// The blocks are the positions, the source and, unless their data is null, the values.
template <class T>
void sort_rows(const RowBatch& batch, Rows rows) {
  using Word = BitsOf<T>;
  const auto [length, wanted, descending] = rows;
  const bool selects = rows.wants_few();
  const Scratch scratch(2 * (selects ? wanted : length) * int64_t{sizeof(Entry<Word>)});
  auto* entries = scratch.as<Entry<Word>>();
  const Word flip = descending ? std::numeric_limits<Word>::max() : 0;
  for (int64_t row = 0; row < batch.rows; ++row) {
    const auto* in = batch.row<T>(1, row);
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
      auto* values = batch.row<T>(2, row);
      for (int64_t i = 0; i < wanted; ++i) values[i] = in[sorted[i].position];
    }
    auto* positions = batch.row<int64_t>(0, row);
    for (int64_t i = 0; i < wanted; ++i) positions[i] = static_cast<int64_t>(sorted[i].position);
  }
}

template <class T>
void sort_long_rows(const Machine& machine, const RowBatch& batch, Rows rows) {
  for (int64_t row = 0; row < batch.rows; ++row) {
    const T* in = batch.row<T>(1, row);
    auto* positions = batch.row<int64_t>(0, row);
    const bool is_replaced = batch.blocks[0].data == batch.blocks[1].data;
    const Scratch copy(is_replaced ? rows.length * int64_t{sizeof(T)} : 0);
    if (is_replaced) in = std::copy_n(in, rows.length, copy.as<T>()) - rows.length;
    sort_long_row(machine, in, rows.length, rows.descending, positions,
                  batch.blocks[2].data != nullptr ? batch.row<T>(2, row) : nullptr);
  }
}

}  // namespace

Outcome run(const Machine& machine, const Sort& sort, Operands operands) {
  const Operand& positions = operands[Sort::kPositions];
  const Operand& source = operands[Sort::kSource];
  if (positions.count() == 0) return Outcome::kDone;
  const Rows extent{source.shape().back(), positions.shape().back(), sort.descending};
  const DType dtype = ordering_dtype(source.dtype, extent.length);
  SmallVector<RowOperand, 3> rows{{positions, DType::kI64, true}, {source, dtype}};
  if (const Operand& values = operands[Sort::kValues]) rows.push_back({values, dtype, true});
  visit_ordered(dtype, [&]<class T>(std::type_identity<T>) {
    if constexpr (sizeof(T) == 8) {
      if (extent.length > kLongestCachedRow && extent.wanted == extent.length) {
        // The threads share each row.
        return for_each_row_batch(
            machine.alone(), {rows.data(), rows.size()}, 1,
            [&](const RowBatch& batch) { sort_long_rows<T>(machine, batch, extent); });
      }
    }
    for_each_row_batch(machine, {rows.data(), rows.size()}, 1,
                       [&](const RowBatch& batch) { sort_rows<T>(batch, extent); });
  });
  return Outcome::kDone;
}

Outcome run(const Machine& machine, const SortRows& /*sort*/, Operands operands) {
  const Operand& source = operands[SortRows::kSource];
  const Substitute matrix(source, kernel_dtype(source.dtype));
  const Substitute positions(operands[SortRows::kPositions], DType::kI64);
  const std::span order(positions.as<int64_t>(), source.shape()[0]);
  std::iota(order.begin(), order.end(), 0);
  visit_ordered(matrix.loaded(machine).dtype, [&]<class T>(std::type_identity<T>) {
    const auto row = [&, width = source.shape()[1]](int64_t number) {
      return std::span(matrix.as<T>() + number * width, width);
    };
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      const auto [left, right] = std::ranges::mismatch(row(a), row(b));
      return left != row(a).end() && key_of(*left) < key_of(*right);
    });
  });
  positions.store(machine);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
