// A few lines are copied so that they lie side by side, and vectors then go across them.
#include <algorithm>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr size_t kOut = 0;
constexpr size_t kSource = 1;

// The lines of a task hold about this many elements, before and after together.
constexpr int64_t kTaskElements = 16 * kKiB;
constexpr int64_t kLineStep = 16;

template <class T>
void combine_rows(const Resample::Taps& map, std::byte* out, const std::byte* in, int64_t lines) {
  T* sums = reinterpret_cast<T*>(out);
  for (size_t row = 0; row + 1 < map.starts.size(); ++row, sums += lines) {
    std::fill_n(sums, lines, T{0});
    for (int64_t tap = map.starts[row]; tap < map.starts[row + 1]; ++tap) {
      const T* terms = reinterpret_cast<const T*>(in) + map.taps[tap].position * lines;
      const auto weight = static_cast<T>(map.taps[tap].weight);
#pragma omp simd
      for (int64_t i = 0; i < lines; ++i) sums[i] += weight * terms[i];
    }
  }
}

}  // namespace

Outcome run(const Machine& machine, const Resample& resample, Operands operands) {
  const Operand& out = operands[kOut];
  const Operand& source = operands[kSource];
  if (out.count() == 0) return Outcome::kDone;
  const size_t dim = resample.dim;
  const int64_t before = source.shape()[dim];
  const int64_t after = out.shape()[dim];
  const DType dtype = computed(source.dtype);
  const auto combine = dtype == DType::kF32 ? combine_rows<float> : combine_rows<double>;

  Axes tasks = axes_of(out.shape(), {out.strides(), source.strides()}, dim);
  sort_by_stride(tasks, kOut);
  merge_adjacent(tasks);
  if (tasks.empty()) tasks.push_back(kUnitAxis);
  const size_t chosen = tasks[0].size >= 4 ? 0 : longest_axis(tasks);
  const Axis across = tasks[chosen];
  const int64_t most =
      std::min(across.size, round_up(ceil_div(kTaskElements, before + after), kLineStep));
  tasks[chosen] = across.in_blocks(most);

  machine.pool.parallel_for(
      iteration_count(tasks), grain_for(most * (before + after)), [&](int64_t begin, int64_t end) {
        const Scratch terms(before * most * size_of(dtype));
        const Scratch sums(after * most * size_of(dtype));
        Odometer task(tasks, begin);
        for (int64_t left = end - begin; left > 0; --left, task.advance()) {
          const int64_t lines = std::min(most, across.size - task.counter(chosen) * most);
          const auto block_of = [&](size_t k) {
            return Block{operands[k].at(task.offset(k)), operands[k].dtype, operands[k].stride(dim),
                         across.strides[k]};
          };
          copy_block(machine.kernels, {terms.data(), dtype, lines, 1}, block_of(kSource),
                     {before, lines});
          combine(*resample.taps, sums.data(), terms.data(), lines);
          copy_block(machine.kernels, block_of(kOut), {sums.data(), dtype, lines, 1},
                     {after, lines});
        }
      });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
