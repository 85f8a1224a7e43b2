// Radix selection: counts of one digit after another narrow down the keys that can be the wanted
// one, until few enough are left to be compared.
#include <algorithm>

#include "backend/cpu/primitives/reduction/row_loop.h"
#include "backend/cpu/primitives/reduction/sort_keys.h"

namespace foothill::cpu {
namespace {

constexpr int kDigitBits = 11;
constexpr int64_t kMostCompared = 2 * kKiB;

template <class T>
int64_t position_at(std::span<const T> row, int64_t place) {
  using Word = BitsOf<T>;
  // The candidates are those whose key, under the mask, is the prefix.
  Word prefix = 0;
  Word mask = 0;
  int64_t candidates = std::ssize(row);
  for (int shift = 8 * sizeof(Word); candidates > kMostCompared && shift > 0;) {
    const int bits = std::min(shift, kDigitBits);
    shift -= bits;
    const Word digits = (Word{1} << bits) - 1;
    std::array<int64_t, 1 << kDigitBits> counts{};
    for (const T value : row) {
      const Word key = key_of(value);
      counts[key >> shift & digits] += static_cast<int64_t>((key & mask) == prefix);
    }
    Word digit = 0;
    for (; digit < digits && place >= counts[digit]; ++digit) place -= counts[digit];
    candidates = counts[digit];
    prefix |= digit << shift;
    mask |= digits << shift;
  }

  // More candidates than can be compared are all equal, and so already in order.
  const bool are_equal = candidates > kMostCompared;
  std::array<Entry<Word>, kMostCompared> entries;
  int64_t count = 0;
  for (int64_t i = 0; i < std::ssize(row) && count < kMostCompared; ++i) {
    const Word key = key_of(row[i]);
    if ((key & mask) != prefix) continue;
    if (!are_equal) {
      entries[count++] = {key, static_cast<Word>(i)};
    } else if (place-- == 0) {
      return i;
    }
  }
  if (place >= count) return 0;  // A racing writer has changed the row.
  if (count < kShortestRadixSort) {
    return sort_by_counting(entries.data(), entries.data() + count, count)[place].position;
  }
  std::nth_element(entries.begin(), entries.begin() + place, entries.begin() + count);
  return entries[place].position;
}

template <class T>
int64_t selected_position(const Select& select, std::span<const T> row) {
  if (select.kind == Select::Kind::kAtPlace) return position_at(row, select.place);
  const auto is_nan = [](T value) { return std::isnan(value); };
  const int64_t nans = std::ranges::count_if(row, is_nan);
  if (nans > 0 && select.kind == Select::Kind::kMedian) {
    return std::min(std::ranges::find_if(row, is_nan) - row.begin(), std::ssize(row) - 1);
  }
  return position_at(row, std::max<int64_t>(std::ssize(row) - nans - 1, 0) / 2);
}

}  // namespace

Outcome run(const Machine& machine, const Select& select, Operands operands) {
  const Operand& out = operands[Select::kPosition];
  const Operand& source = operands[Select::kSource];
  if (out.count() == 0) return Outcome::kDone;
  const int64_t length = source.shape().back();
  Layout column = *out.layout;
  column.shape.push_back(1);
  column.strides.push_back(1);
  const DType dtype = ordering_dtype(source.dtype, length);
  const std::array<RowOperand, 2> rows{
      {{{out.data, out.dtype, &column}, DType::kI64, true}, {source, dtype}}};
  visit_ordered(dtype, [&]<class T>(std::type_identity<T>) {
    for_each_row_batch(machine, rows, 1, [&](const RowBatch& batch) {
      for (int64_t row = 0; row < batch.rows; ++row) {
        *batch.row<int64_t>(0, row) =
            selected_position(select, std::span<const T>(batch.row<T>(1, row), length));
      }
    });
  });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
