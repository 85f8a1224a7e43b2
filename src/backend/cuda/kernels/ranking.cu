// All rows are sorted as one by their elements' keys, and then again by the rows' numbers.
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/pairs.h"
#include "backend/cuda/kernels/ranking.cuh"

namespace foothill::cuda {
namespace {

// In a shorter row, each element counts those that come before it.
constexpr int64_t kShortestSorted = 129;

template <class Key>
struct Keys {
  static constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  using Float = std::conditional_t<sizeof(Key) == 4, float, double>;

  Lines source;
  math::Divider<> by_length;
  bool of_floats;
  bool descending;

  // Keys are in the order of the values. Both zeros have one key, and all NaNs the largest.
  __device__ Key at(int64_t offset) const {
    Key key = ~Key{0};
    if (!of_floats) {
      key = static_cast<Key>(source.elements.read<std::make_signed_t<Key>>(offset)) ^ kSign;
    } else if (const auto value = source.elements.read<Float>(offset); !is_nan_value(value)) {
      const Key bits = value == 0 ? 0 : same_bits<Key>(value);
      key = (bits & kSign) != 0 ? ~bits : bits | kSign;
    }
    return descending ? ~key : key;
  }
};

template <class Key>
struct CountPredecessors : Keys<Key> {
  int64_t* positions;

  __device__ void operator()(int64_t element) const {
    const Lines& rows = this->source;
    const int64_t row = this->by_length.divide(element);
    const int64_t position = element - row * rows.length;
    const int64_t start = rows.offset(row, 0);
    const Key own = this->at(start + position * rows.step);
    int64_t place = 0;
    for (int64_t other = 0; other < rows.length; ++other) {
      const Key key = this->at(start + other * rows.step);
      place += key < own || (key == own && other < position) ? 1 : 0;
    }
    positions[row * rows.length + place] = position;
  }
};

template <class Key>
struct Renumber : Keys<Key> {
  enum class Stage : uint8_t { kValues, kRows, kPositions };
  Stage stage;
  Key* keys;
  Key* elements;
  int64_t* positions;

  __device__ void operator()(int64_t item) const {
    const int64_t element = stage == Stage::kValues ? item : static_cast<int64_t>(elements[item]);
    const int64_t row = this->by_length.divide(element);
    const int64_t position = element - row * this->source.length;
    if (stage == Stage::kValues) {
      keys[item] = this->at(this->source.offset(row, position));
      elements[item] = static_cast<Key>(element);
    } else if (stage == Stage::kRows) {
      keys[item] = static_cast<Key>(row);
    } else {
      positions[item] = position;
    }
  }
};

template <class Key>
void rank(const Machine& machine, const Keys<Key>& keys, int64_t count, int64_t* positions) {
  if (keys.source.length < kShortestSorted) {
    return for_each_item(machine, count, CountPredecessors<Key>{keys, positions});
  }
  using Stage = typename Renumber<Key>::Stage;
  Pairs<Key> pairs(machine, count);
  const auto renumber = [&](Stage stage) {
    for_each_item(machine, count,
                  Renumber<Key>{keys, stage, pairs.keys(), pairs.values(), positions});
  };
  renumber(Stage::kValues);
  pairs.sort(~Key{0});
  if (count > keys.source.length) {
    renumber(Stage::kRows);
    pairs.sort(static_cast<Key>(count / keys.source.length - 1));
  }
  renumber(Stage::kPositions);
}

}  // namespace

Ranking::Ranking(const Machine& machine, const Operand& source, bool descending)
    : source_(source), positions_(machine, source.count() * int64_t{sizeof(int64_t)}) {
  const math::Divider<> by_length(source_.length);
  const bool of_floats = kFloats.contains(source.dtype);
  const int64_t count = source.count();
  auto* positions = positions_.as<int64_t>();
  if (size_of(source.dtype) <= 4 && source.dtype != DType::kU32 &&
      count <= machine.gpu.narrow_limit()) {
    rank<uint32_t>(machine, {source_, by_length, of_floats, descending}, count, positions);
  } else {
    rank<uint64_t>(machine, {source_, by_length, of_floats, descending}, count, positions);
  }
}

}  // namespace foothill::cuda
