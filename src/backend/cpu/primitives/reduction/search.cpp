#include <algorithm>
#include <bit>

#include "backend/cpu/primitives/reduction/source.h"
#include "backend/cpu/primitives/substitute.h"
#include "backend/cpu/run_loop.h"

namespace foothill::cpu {
namespace {

// So many searches take each step together, and their cache misses overlap.
constexpr int64_t kSearchesAtOnce = 32;

// As in PyTorch, a NaN on either side counts as below.
template <class T, bool CountsEquals>
void search_row(std::span<const T> sorted, const T* values, int64_t* out, int64_t count) {
  const int64_t length = std::ssize(sorted);
  std::array<int64_t, kSearchesAtOnce> below{};
  for (auto step = static_cast<int64_t>(std::bit_floor(sorted.size())); step > 0; step /= 2) {
    for (int64_t i = 0; i < count; ++i) {
      const int64_t more = std::min(below[i] + step, length);
      const bool stays =
          CountsEquals ? sorted[more - 1] > values[i] : sorted[more - 1] >= values[i];
      below[i] += (more - below[i]) & -static_cast<int64_t>(!stays);
    }
  }
  std::copy_n(below.begin(), count, out);
}

}  // namespace

Outcome run(const Machine& machine, const Search& search, Operands operands) {
  const Operand& out = operands[Search::kOut];
  if (out.count() == 0) return Outcome::kDone;
  const DType dtype = kernel_dtype(search.dtype);
  const CastSource cast_sorted(machine, operands[Search::kSorted], search.dtype);
  const CastSource values(machine, operands[Search::kValues], search.dtype);
  const Substitute sorted(cast_sorted.operand(), dtype);
  const int64_t length = sorted.loaded(machine).shape().back();
  const int64_t values_per_row = sorted.operand().rank() == 1 ? out.count() : out.shape().back();
  visit_ordered(dtype, [&]<class T>(std::type_identity<T>) {
    const auto kernel = search.counts_equals ? search_row<T, true> : search_row<T, false>;
    const auto search_run = [&](const Run& run) {
      for (int64_t done = 0, count = 0; done < run.count; done += count) {
        const int64_t row = floor_div(run.position + done, values_per_row);
        count = std::min(
            {kSearchesAtOnce, run.count - done, (row + 1) * values_per_row - run.position - done});
        kernel(std::span<const T>(sorted.as<T>() + row * length, length),
               static_cast<const T*>(run.in[0]) + done, static_cast<int64_t*>(run.out) + done,
               count);
      }
    };
    for_each_run(machine, std::array{out, values.operand()}, std::array{DType::kI64, dtype},
                 Tiling::Order::kRowMajor, search_run);
  });
  return Outcome::kDone;
}

}  // namespace foothill::cpu
