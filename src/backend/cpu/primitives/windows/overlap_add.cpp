// A term's position is linear in its window and in its tap. Whichever of the two has more terms in
// a chunk is the inner loop.
#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/windows/line_groups.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

using Task = LineGroups::Task;
using Divisor = OverlapAdd::Divisor;

// The windows, or the taps.
struct Series {
  Series(int64_t how_many, int64_t distance) : count(how_many), step(how_many > 1 ? distance : 1) {}

  // Those whose offset lies in a range.
  Range within(Range offsets) const {
    return {ceil_div(offsets.begin, step), std::min(count, ceil_div(offsets.end, step))};
  }
  int64_t last_offset() const { return (count - 1) * step; }

  int64_t count;
  int64_t step;
};

// Adds `count` rows of terms, or one row so many times, to every `step`-th row of the sums.
template <class T>
void add_rows(T* sums, int64_t step, const T* terms, bool repeats, int64_t count, int64_t lines) {
  if (step == 1 && !repeats) return add_rows(sums, 0, terms, false, 1, count * lines);
  if (lines == 1 && step == 1) {
    const T term = *terms;
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) sums[i] += term;
  } else if (lines == 1) {
    for (int64_t i = 0; i < count; ++i) sums[i * step] += terms[repeats ? 0 : i];
  } else {
    for (int64_t row = 0; row < count; ++row) {
      T* to = sums + row * step * lines;
      const T* from = terms + (repeats ? 0 : row * lines);
#pragma omp simd
      for (int64_t i = 0; i < lines; ++i) to[i] += from[i];
    }
  }
}

template <class T>
class Worker {
 public:
  Worker(const Kernels& kernels, const OverlapAdd& overlap, const Operand& out,
         const Operand& source, const LineGroups& groups)
      : kernels_(kernels),
        overlap_(overlap),
        length_(out.shape()[overlap.dim]),
        windows_(source.shape()[overlap.dim], overlap.stride),
        taps_(source.shape().back(), overlap.dilation),
        tap_stride_(source.layout->strides.back()),
        goes_by_taps_(std::min(windows_.count, ceil_div(groups.longest_chunk(), windows_.step)) >=
                      taps_.count),
        terms_((2 * groups.longest_chunk() + 1) * groups.most_lines() * int64_t{sizeof(T)}),
        sums_(groups.longest_chunk() * groups.most_lines() * int64_t{sizeof(T)}) {}

  void run(const Task& task) const {
    std::fill_n(sums_.as<T>(), task.chunk.size() * task.lines, T{0});
    const Range padded{task.chunk.begin + overlap_.padding, task.chunk.end + overlap_.padding};
    const Range windows = windows_.within({padded.begin - taps_.last_offset(), padded.end});
    if (!windows.empty()) {
      goes_by_taps_ ? add_by_taps(task, padded, windows) : add_by_windows(task, padded, windows);
    }
    copy_block(kernels_, task.out.at(task.chunk.begin, 0), dense_block(sums_.as<T>(), task.lines),
               {task.chunk.size(), task.lines});
  }

 private:
  void add_by_taps(const Task& task, Range padded, Range windows) const {
    const bool is_staged_once = tap_stride_ == 0 && taps_.step == 1;
    if (is_staged_once) stage_windows(task, windows, 0);
    for (int64_t tap = 0; tap < taps_.count; ++tap) {
      const int64_t offset = tap * taps_.step;
      const Range own = windows_.within({padded.begin - offset, padded.end - offset});
      if (own.empty()) continue;
      if (!is_staged_once) stage_windows(task, own, tap);
      const int64_t skipped = is_staged_once ? own.begin - windows.begin : 0;
      add_rows(sums_.as<T>() + (own.begin * windows_.step + offset - padded.begin) * task.lines,
               windows_.step, terms_.as<T>() + skipped * task.lines, false, own.size(), task.lines);
    }
  }

  void add_by_windows(const Task& task, Range padded, Range windows) const {
    for (int64_t window = windows.begin; window < windows.end; ++window) {
      const int64_t offset = window * windows_.step;
      const Range own = taps_.within({padded.begin - offset, padded.end - offset});
      if (own.empty()) continue;
      Block taps = task.source.at(window, 0);
      taps.row_stride = tap_stride_;
      const BlockShape shape{tap_stride_ == 0 ? 1 : own.size(), task.lines};
      copy_block(kernels_, dense_block(terms_.as<T>(), task.lines), taps.at(own.begin, 0), shape);
      divide(terms_.as<T>(), shape.count(), window);
      add_rows(sums_.as<T>() + (own.begin * taps_.step + offset - padded.begin) * task.lines,
               taps_.step, terms_.as<T>(), tap_stride_ == 0, own.size(), task.lines);
    }
  }

  void stage_windows(const Task& task, Range windows, int64_t tap) const {
    Block source = task.source.at(windows.begin, 0);
    source.data += tap * tap_stride_ * size_of(source.dtype);
    copy_block(kernels_, dense_block(terms_.as<T>(), task.lines), source,
               {windows.size(), task.lines});
    if (overlap_.divisor == Divisor::kGiven) {
      return divide(terms_.as<T>(), windows.size() * task.lines, 0);
    }
    for (int64_t i = 0; i < windows.size(); ++i) {
      divide(terms_.as<T>() + i * task.lines, task.lines, windows.begin + i);
    }
  }

  void divide(T* terms, int64_t count, int64_t window) const {
    int64_t divisor = overlap_.given_divisor;
    if (overlap_.divisor != Divisor::kGiven) {
      const int64_t margin = overlap_.divisor == Divisor::kTapsInside ? 0 : overlap_.padding;
      const int64_t first = window * windows_.step - overlap_.padding;
      divisor = std::min(first + taps_.count, length_ + margin) - std::max(first, -margin);
    }
    if (divisor == 1) return;
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) terms[i] /= static_cast<T>(divisor);
  }

  const Kernels& kernels_;
  const OverlapAdd& overlap_;
  int64_t length_;
  Series windows_;
  Series taps_;
  int64_t tap_stride_;
  bool goes_by_taps_;
  Scratch terms_;
  Scratch sums_;
};

template <class T>
void overlap_add(const Machine& machine, const OverlapAdd& overlap, const Operand& out,
                 const Operand& source) {
  const LineGroups groups(out, source, overlap.dim, 1, true);
  const int64_t overlaps = std::min(ceil_div(source.count(), out.count()), kParallelGrain);
  machine.pool.parallel_for(
      groups.task_count(), grain_for(groups.most_lines() * groups.longest_chunk() * overlaps),
      [&](int64_t begin, int64_t end) {
        const Worker<T> worker(machine.kernels, overlap, out, source, groups);
        groups.for_each_task(begin, end, [&](const Task& task) { worker.run(task); });
      });
}

}  // namespace

Outcome run(const Machine& machine, const OverlapAdd& overlap, Operands operands) {
  const Operand& out = operands[OverlapAdd::kOut];
  const Operand& source = operands[OverlapAdd::kSource];
  if (out.count() == 0 || source.count() == 0) {
    fill_operand(machine, out, 0);
  } else {
    (source.dtype == DType::kF64 ? overlap_add<double> : overlap_add<float>)(machine, overlap, out,
                                                                             source);
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
