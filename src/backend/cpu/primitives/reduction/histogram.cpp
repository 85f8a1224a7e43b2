#include <algorithm>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kStagedElements = 512;

template <class T>
void count_range(const Kernels& kernels, const Histogram& histogram, const Operand& source,
                 Range range, std::span<int64_t> counts) {
  const auto low = static_cast<T>(histogram.low);
  const auto high = static_cast<T>(histogram.high);
  const auto bins = static_cast<T>(counts.size());
  const Block elements{source.data, source.dtype, 0, source.stride(0)};
  std::array<T, kStagedElements> places;
  for (int64_t first = range.begin; first < range.end; first += kStagedElements) {
    const int64_t count = std::min(kStagedElements, range.end - first);
    copy_block(kernels, dense_block(places.data()), elements.at(0, first), {1, count});
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) {
      const T x = places[i];
      const T place = (x - low) * bins / (high - low);
      const T inside = place > 0 ? (place < bins ? place : bins) : 0;
      places[i] = x >= low && x <= high ? inside : -1;
    }
    // The last bin includes `high`.
    for (const T place : std::span(places).first(count)) {
      if (place >= 0) ++counts[std::min(static_cast<int64_t>(place), std::ssize(counts) - 1)];
    }
  }
}

}  // namespace

Outcome run(const Machine& machine, const Histogram& histogram, Operands operands) {
  const Operand& out = operands[Histogram::kOut];
  const Operand& source = operands[Histogram::kSource];
  const int64_t bins = out.count();
  const int64_t length = source.count();
  // Each share has its own counts, so it must be long enough to repay adding those.
  const int64_t shares =
      std::clamp<int64_t>(length / std::max(kParallelGrain, bins), 1, machine.pool.threads());
  const int64_t share_length = ceil_div(length, shares);
  const int64_t pitch = padded_pitch(bins, DType::kI64);
  const Scratch memory(shares * pitch * size_of(DType::kI64));
  auto* counts = memory.as<int64_t>();
  const auto count = histogram.dtype == DType::kF32 ? count_range<float> : count_range<double>;
  machine.pool.parallel_for(shares, 1, [&](int64_t begin, int64_t end) {
    for (int64_t share = begin; share < end; ++share) {
      const std::span own(counts + share * pitch, bins);
      std::ranges::fill(own, 0);
      count(machine.kernels, histogram, source,
            {share * share_length, std::min((share + 1) * share_length, length)}, own);
    }
  });
  for (int64_t share = 1; share < shares; ++share) {
    for (int64_t bin = 0; bin < bins; ++bin) counts[bin] += counts[share * pitch + bin];
  }
  const Layout dense = Layout::row_major(out.shape());
  copy_operand(machine, out, {memory.data(), DType::kI64, &dense});
  return Outcome::kDone;
}

}  // namespace foothill::cpu
