// The taps of a chunk are listed once, and then serve every group of lines. A chunk with too many
// is listed in batches, again for each group.
#include <vector>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/windows/line_groups.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

using Task = LineGroups::Task;

constexpr size_t kMostTaps = 48 * kKiB;

// The first number in [0, count) for which `holds` does, and from which on it always does.
int64_t first_where(int64_t count, FunctionRef<bool(int64_t)> holds) {
  int64_t first = 0;
  while (first < count) {
    const int64_t middle = first + (count - first) / 2;
    if (holds(middle)) {
      count = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

template <class T>
class Worker {
 public:
  Worker(const Kernels& kernels, const Resample& resample, const LineGroups& groups, int64_t before,
         int64_t after)
      : kernels_(kernels),
        is_transposed_(resample.is_transposed),
        before_(before),
        weights_(resample.resampling, is_transposed_ ? after : before,
                 is_transposed_ ? before : after),
        longest_span_(std::min(before, 3 * LineGroups::kTaskElements / groups.most_lines() + 1)),
        terms_(longest_span_ * groups.most_lines() * int64_t{sizeof(T)}),
        sums_(groups.longest_chunk() * groups.most_lines() * int64_t{sizeof(T)}) {}

  void run(const Task& task) {
    std::fill_n(sums_.as<T>(), task.chunk.size() * task.lines, T{0});
    if (task.chunk != listed_) list_taps(task);
    add_batch(task);
    copy_block(kernels_, task.out.at(task.chunk.begin, 0), dense_block(sums_.as<T>(), task.lines),
               {task.chunk.size(), task.lines});
  }

 private:
  struct Tap {
    int64_t target;  // Within the chunk.
    int64_t source;
    T weight;
  };

  // Adds all batches but the last.
  void list_taps(const Task& task) {
    const Range chunk = listed_ = task.chunk;
    taps_.clear();
    const auto list = [&](int64_t target, int64_t source, double weight) {
      const Range wider{std::min(span_.begin, source), std::max(span_.end, source + 1)};
      if (!taps_.empty() && (taps_.size() == kMostTaps || wider.size() > longest_span_)) {
        add_batch(task);
        taps_.clear();
        listed_ = {};
      }
      span_ = taps_.empty() ? Range{source, source + 1} : wider;
      taps_.push_back({target - chunk.begin, source, static_cast<T>(weight)});
    };
    if (!is_transposed_) {
      for (int64_t output = chunk.begin; output < chunk.end; ++output) {
        weights_.for_each_tap(output,
                              [&](int64_t input, double weight) { list(output, input, weight); });
      }
      return;
    }
    int64_t output =
        first_where(before_, [&](int64_t each) { return weights_.reach(each).end > chunk.begin; });
    const int64_t end =
        first_where(before_, [&](int64_t each) { return weights_.reach(each).begin >= chunk.end; });
    for (; output < end; ++output) {
      weights_.for_each_tap(output, [&](int64_t input, double weight) {
        if (chunk.contains(input)) list(input, output, weight);
      });
    }
  }

  void add_batch(const Task& task) const {
    if (taps_.empty()) return;
    const int64_t lines = task.lines;
    T* all_terms = terms_.as<T>();
    T* all_sums = sums_.as<T>();
    copy_block(kernels_, dense_block(all_terms, lines), task.source.at(span_.begin, 0),
               {span_.size(), lines});
    if (lines == 1) {
      for (const Tap& tap : taps_)
        all_sums[tap.target] += tap.weight * all_terms[tap.source - span_.begin];
      return;
    }
    for (const auto [target, source, weight] : taps_) {
      T* sums = all_sums + target * lines;
      const T* terms = all_terms + (source - span_.begin) * lines;
      const T factor = weight;
#pragma omp simd
      for (int64_t i = 0; i < lines; ++i) sums[i] += factor * terms[i];
    }
  }

  const Kernels& kernels_;
  bool is_transposed_;
  int64_t before_;
  math::Resampler weights_;
  int64_t longest_span_;
  Scratch terms_;
  Scratch sums_;
  std::vector<Tap> taps_;
  Range span_;    // Of the taps' sources.
  Range listed_;  // The chunk whose taps are all there, if any.
};

template <class T>
void resample_as(const Machine& machine, const Resample& resample, const Operand& out,
                 const Operand& source) {
  const int64_t before = source.shape()[resample.dim];
  const int64_t after = out.shape()[resample.dim];
  // A gradient's taps are found again by each chunk that they reach.
  const int64_t shortest_chunk = resample.is_transposed ? 4 * ceil_div(after, before) : 1;
  const LineGroups groups(out, source, resample.dim, shortest_chunk, false);
  const int64_t task_elements =
      groups.most_lines() * groups.longest_chunk() * (1 + ceil_div(before, after));
  machine.pool.parallel_for(
      groups.task_count(), grain_for(task_elements), [&](int64_t begin, int64_t end) {
        Worker<T> worker(machine.kernels, resample, groups, before, after);
        groups.for_each_task(begin, end, [&](const Task& task) { worker.run(task); });
      });
}

}  // namespace

Outcome run(const Machine& machine, const Resample& resample, Operands operands) {
  const Operand& out = operands[Resample::kOut];
  const Operand& source = operands[Resample::kSource];
  if (out.count() == 0) return Outcome::kDone;
  (source.dtype == DType::kF64 ? resample_as<double> : resample_as<float>)(machine, resample, out,
                                                                           source);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
