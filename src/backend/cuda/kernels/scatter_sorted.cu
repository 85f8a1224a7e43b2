// A stable sort brings each element's updates together, in order, and one thread applies them.
#include "backend/cuda/kernels/pairs.h"
#include "backend/cuda/kernels/scatter_lines.cuh"

namespace foothill::cuda {
namespace {

// Updates and elements are both numbered line by line. Bad indices get the key after the last.
template <class Key>
struct Numbering {
  ScatterLines lines;
  Key* elements;
  Key* updates;

  __host__ __device__ int64_t count() const { return lines.count * lines.updates_per_line; }
  __host__ __device__ Key no_element() const { return static_cast<Key>(lines.count * lines.limit); }
};

template <class Key>
struct NumberUpdates : Numbering<Key> {
  static constexpr int kMaxThreads = kUsualThreads;

  __device__ void operator()(int64_t block) const {
    const ScatterLines& scatter = this->lines;
    const int64_t update = item_number(block);
    if (update >= this->count()) return;
    const int64_t line = static_cast<Key>(update) / static_cast<Key>(scatter.updates_per_line);
    const int64_t number = update - line * scatter.updates_per_line;
    const ScatterLines::Starts starts = scatter.starts.offsets(line);
    const int64_t index = scatter.index(starts, number);
    this->elements[update] = scatter.accepts(index, starts, number)
                                 ? static_cast<Key>(line * scatter.limit + index)
                                 : this->no_element();
    this->updates[update] = static_cast<Key>(update);
  }
};

template <class T, class Key>
struct ApplyRuns : Numbering<Key> {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int kAtOnce = 4;  // More would spill.

  __device__ void operator()(int64_t block) const {
    const ScatterLines& scatter = this->lines;
    const int64_t begin = item_number(block);
    if (begin >= this->count()) return;
    const Key element = this->elements[begin];
    if (element == this->no_element() || (begin > 0 && this->elements[begin - 1] == element))
      return;

    const int64_t line = element / static_cast<Key>(scatter.limit);
    const ScatterLines::Starts starts = scatter.starts.offsets(line);
    const auto update = [&](int64_t sorted) {
      const auto number = static_cast<int64_t>(this->updates[sorted]);
      return scatter.update<T>(starts, number - line * scatter.updates_per_line);
    };
    T& target = scatter.target<T>(starts, static_cast<int64_t>(element) - line * scatter.limit);
    const int64_t end = end_of_run(begin);
    auto result = cast<Computed<T>>(target);
    int64_t next = scatter.combine == math::Combine::kReplace ? end - 1 : begin;
    for (; next + kAtOnce <= end; next += kAtOnce) {
      std::array<Computed<T>, kAtOnce> values;
      FOOTHILL_UNROLL
      for (int turn = 0; turn < kAtOnce; ++turn) values[turn] = update(next + turn);
      FOOTHILL_UNROLL
      for (const Computed<T> value : values) result = scatter.combined(result, value);
    }
    for (; next < end; ++next) result = scatter.combined(result, update(next));
    target = cast<T>(result);
  }

  // Doubles its step until that leaves the run, and then halves it.
  __device__ int64_t end_of_run(int64_t begin) const {
    const auto inside = [&](int64_t sorted) {
      return sorted < this->count() && this->elements[sorted] == this->elements[begin];
    };
    int64_t last = begin;
    int64_t step = 1;
    for (; inside(last + step); step *= 2) last += step;
    for (step /= 2; step > 0; step /= 2) last += inside(last + step) ? step : 0;
    return last + 1;
  }
};

template <class Key>
void sort_and_apply(const Machine& machine, const ScatterLines& lines) {
  const int64_t count = lines.count * lines.updates_per_line;
  Pairs<Key> pairs(machine, count);
  const auto current = [&] { return Numbering<Key>{lines, pairs.keys(), pairs.values()}; };
  launch(machine, Grid::covering(count), NumberUpdates<Key>{current()});
  pairs.sort(current().no_element());
  visit_among<kScatteredTypes>(lines.dtype, [&]<class T>(std::type_identity<T>) {
    launch(machine, Grid::covering(count), ApplyRuns<T, Key>{current()});
  });
}

}  // namespace

void scatter_by_sorting(const Machine& machine, const ScatterLines& lines) {
  const int64_t largest = lines.count * std::max(lines.updates_per_line, lines.limit);
  if (largest <= machine.gpu.narrow_limit()) {
    sort_and_apply<uint32_t>(machine, lines);
  } else {
    sort_and_apply<uint64_t>(machine, lines);
  }
}

}  // namespace foothill::cuda
