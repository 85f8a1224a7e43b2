// The primitives that need their rows in order.
#include <cmath>

#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/ranking.cuh"
#include "backend/cuda/kernels/teams.cuh"
#include "backend/cuda/temporary.h"
#include "math/lanes.h"

namespace foothill::cuda {
namespace {

template <class T>
struct StoreSorted {
  Ranked ranked;
  Lines positions;
  Lines values;

  __device__ void operator()(const Coordinates<2>& at) const {
    const auto [row, place] = at;
    positions.elements.write(positions.offset(row, place), ranked.position(row, place));
    if (!values.elements) return;
    values.elements.write(values.offset(row, place), ranked.value<T>(row, place));
  }
};

struct StoreSelected {
  Ranked ranked;
  Select select;
  Elements out;
  Locator<1> rows;

  __device__ void operator()(int64_t row) const {
    int64_t place = select.place;
    if (select.kind != Select::Kind::kAtPlace) {
      const int64_t length = ranked.source.length;
      const int64_t numbers = first_where(
          length, [&](int64_t each) { return is_nan_value(ranked.value<double>(row, each)); });
      const bool takes_nan = select.kind == Select::Kind::kMedian && numbers < length;
      place = takes_nan ? numbers : (numbers - 1) / 2;
    }
    out.write(rows.offsets(row)[0], ranked.position(row, place));
  }
};

// A team goes through a row's tokens from the least likely on.
struct DropUnlikely {
  static constexpr int kMaxThreads = 512;

  Ranked ranked;
  Tensor<2> out;
  Tensor<1> k;
  Tensor<1> p;
  Teams teams;

  __device__ void operator()(int64_t block) const {
    const bool has_row = teams.job(block) < out.shape[0];
    const int64_t row = has_row ? teams.job(block) : 0;
    const int64_t length = out.shape[1];
    const int64_t end = has_row ? length : 0;
    const int64_t first = has_row ? first_of_top_k(row) : 0;
    const float top = has_row ? ranked.value<float>(row, length - 1) : 0;
    const auto weight = [&](int64_t place) -> double {
      return place >= first && place < end ? std::exp(ranked.value<float>(row, place) - top) : 0;
    };
    const auto add = [](double a, double b) { return a + b; };
    double sum = 0;
    for (int64_t place = first + teams.member(); place < end; place += teams.size) {
      sum += weight(place);
    }
    sum = teams.reduce(sum, 0.0, add);
    // A NaN here drops nothing.
    const double budget = p ? (1 - p.read<float>({row})) * sum : -1;

    double carried = 0;
    for (int64_t start = 0; start < length; start += teams.size) {
      const int64_t place = start + teams.member();
      const double own = weight(place);
      const auto [before, total] = teams.scan(own, 0.0, add);
      const bool drops = place < first || (carried + before + own <= budget && place < length - 1);
      carried += total;
      if (place >= end) continue;
      out.write({row, ranked.position(row, place)},
                drops ? -math::kInfinity<float> : ranked.value<float>(row, place));
    }
  }

  __device__ int64_t first_of_top_k(int64_t row) const {
    const int64_t length = out.shape[1];
    const int64_t count = k ? k.read<int64_t>({row}) : 0;
    if (count < 1 || count >= length) return 0;
    const auto least = ranked.value<float>(row, length - count);
    return first_where(length - count, [&](int64_t place) {
      const auto value = ranked.value<float>(row, place);
      return value >= least || is_nan_value(value);
    });
  }
};

// Joins sorted runs in pairs: each row's place follows from its rank in the other run.
template <class T>
struct MergeRuns {
  static constexpr int kEnoughBlocks = 2;

  Tensor<2> source;
  const int64_t* from;
  int64_t* to;
  int64_t run_length;

  __device__ void operator()(int64_t item) const {
    const int64_t pair = item & -(2 * run_length);
    const bool is_second = (item & run_length) != 0;
    const int64_t other = is_second ? pair : pair + run_length;
    const int64_t own = from[item];
    const int64_t left = source.shape[0] - other;
    const int64_t rank = first_where(left < run_length ? left : run_length, [&](int64_t i) {
      const int64_t theirs = from[other + i];
      return precedes(is_second ? own : theirs, is_second ? theirs : own) == is_second;
    });
    to[pair + (item & (run_length - 1)) + rank] = own;
  }

  __device__ bool precedes(int64_t a, int64_t b) const {
    for (int64_t column = 0; column < source.shape[1]; ++column) {
      const T left = source.read<T>({a, column});
      const T right = source.read<T>({b, column});
      if (left != right) return left < right || (is_nan_value(right) && !is_nan_value(left));
    }
    return false;
  }
};

}  // namespace

void run(const Machine& machine, const Sort& sort, Operands operands) {
  const Operand& positions = operands[Sort::kPositions];
  const Operand& source = operands[Sort::kSource];
  if (positions.count() == 0) return;
  const Ranking ranking(machine, source, sort.descending);
  const int64_t length = positions.shape().back();
  visit_widest(source.dtype, [&]<class T>(std::type_identity<T>) {
    for_each_in<2>(
        machine, {positions.count() / length, length},
        StoreSorted<T>{ranking.ranked(), Lines(positions), Lines(operands[Sort::kValues])});
  });
}

void run(const Machine& machine, const Select& select, Operands operands) {
  const Operand& out = operands[Select::kPosition];
  if (out.count() == 0) return;
  const Ranking ranking(machine, operands[Select::kSource], false);
  const Locator<1> rows(nest_over(out.shape(), Order::kRowMajor, {*out.strides()}));
  for_each_item(machine, out.count(), StoreSelected{ranking.ranked(), select, Elements(out), rows});
}

void run(const Machine& machine, const TopKTopP& /*filter*/, Operands operands) {
  const Operand& out = operands[TopKTopP::kOut];
  if (out.count() == 0) return;
  const Ranking ranking(machine, operands[TopKTopP::kLogits], false);
  const Teams teams =
      Teams::for_rows(out.shape()[0], out.shape()[1], false, DropUnlikely::kMaxThreads);
  launch(machine, teams.grid<double>(teams.blocks_for(out.shape()[0])),
         DropUnlikely{ranking.ranked(), Tensor<2>(out), Tensor<1>(operands[TopKTopP::kK]),
                      Tensor<1>(operands[TopKTopP::kP]), teams});
}

void run(const Machine& machine, const SortRows& /*sort*/, Operands operands) {
  const Operand& source = operands[SortRows::kSource];
  const int64_t rows = source.shape()[0];
  const std::array<Temporary, 2> orders{{{machine, {rows}, DType::kI64},  //
                                         {machine, {rows}, DType::kI64}}};
  run(machine, Iota{Scalar::of(int64_t{0}), Scalar::of(int64_t{1})},
      std::array{orders[0].operand()});
  size_t current = 0;
  for (int64_t run_length = 1; run_length < rows; run_length *= 2, current = 1 - current) {
    visit_widest(source.dtype, [&]<class T>(std::type_identity<T>) {
      for_each_item(machine, rows,
                    MergeRuns<T>{Tensor<2>(source), orders[current].as<int64_t>(),
                                 orders[1 - current].as<int64_t>(), run_length});
    });
  }
  copy_operand(machine, operands[SortRows::kPositions], orders[current].operand());
}

}  // namespace foothill::cuda
