// The primitives that find each element's bin.
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/ranking.cuh"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

template <class T>
struct SearchRows {
  Lines sorted;
  Elements values;
  Elements out;
  Locator<2> elements;
  math::Divider<> by_row;
  int64_t first_step;
  bool counts_equals;

  // The steps are the CPU's, so that a row which is not sorted gives the same too. As in PyTorch, a
  // NaN on either side counts as below.
  __device__ void operator()(int64_t item) const {
    const auto [at_value, at_out] = elements.offsets(item);
    const T value = values.read<T>(at_value);
    const int64_t start = sorted.offset(by_row.divide(item), 0);
    int64_t below = 0;
    for (int64_t step = first_step; step > 0; step /= 2) {
      const int64_t more = std::min(below + step, sorted.length);
      const T bound = sorted.elements.read<T>(start + (more - 1) * sorted.step);
      if (!(counts_equals ? bound > value : bound >= value)) below = more;
    }
    out.write(at_out, below);
  }
};

// With few bins, a block first counts in shared memory.
template <class T>
struct CountInBins {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int64_t kBlockElements = 32 * kUsualThreads;

  Tensor<1> source;
  Word* counts;
  int64_t bins;
  int shared_bins;
  T low;
  T high;

  __device__ void operator()(int64_t block) const {
    auto* own = shared_memory<uint32_t>();
    for (int bin = thread_number(); bin < shared_bins; bin += kMaxThreads) own[bin] = 0;
    __syncthreads();
    const int64_t end = std::min(source.shape[0], (block + 1) * kBlockElements);
    for (int64_t i = block * kBlockElements + thread_number(); i < end; i += kMaxThreads) {
      const T x = source.read<T>({i});
      if (!(x >= low && x <= high)) continue;
      if (shared_bins > 0) {
        atomicAdd(&own[bin_of(x)], 1U);
      } else {
        atomicAdd(&counts[bin_of(x)], Word{1});
      }
    }
    __syncthreads();
    for (int bin = thread_number(); bin < shared_bins; bin += kMaxThreads) {
      if (own[bin] != 0) atomicAdd(&counts[bin], Word{own[bin]});
    }
  }

  // The last bin includes `high`.
  __device__ int64_t bin_of(T x) const {
    const auto count = static_cast<T>(bins);
    const T place = (x - low) * count / (high - low);
    return place > 0 ? std::min(static_cast<int64_t>(place < count ? place : count), bins - 1) : 0;
  }
};

}  // namespace

void run(const Machine& machine, const Search& search, Operands operands) {
  const Operand& out = operands[Search::kOut];
  if (out.count() == 0) return;
  const CastSource cast_sorted(machine, operands[Search::kSorted], search.dtype);
  const CastSource cast_values(machine, operands[Search::kValues], search.dtype);
  const Operand& sorted = cast_sorted.operand();
  const Operand& values = cast_values.operand();
  const Axes axes = nest_over(out.shape(), Order::kRowMajor, {*values.strides(), *out.strides()});
  const math::Divider<> by_row(sorted.rank() == 1 ? out.count() : out.shape().back());
  const auto first_step =
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(sorted.shape().back())));
  visit_widest(search.dtype, [&]<class T>(std::type_identity<T>) {
    for_each_item(machine, out.count(),
                  SearchRows<T>{Lines(sorted), Elements(values), Elements(out), Locator<2>(axes),
                                by_row, first_step, search.counts_equals});
  });
}

void run(const Machine& machine, const Histogram& histogram, Operands operands) {
  constexpr int64_t kMostSharedBins = 4096;
  const Operand& out = operands[Histogram::kOut];
  const Operand& source = operands[Histogram::kSource];
  const int64_t bins = out.count();
  if (bins == 0) return;
  const Temporary counts(machine, out.shape(), DType::kI64);
  fill_operand(machine, counts.operand(), 0);
  const int shared_bins = bins <= kMostSharedBins ? static_cast<int>(bins) : 0;
  visit_computed(histogram.dtype, [&]<class T>(std::type_identity<T>) {
    const Grid grid{ceil_div(source.count(), CountInBins<T>::kBlockElements), kUsualThreads,
                    shared_bins * int64_t{sizeof(uint32_t)}};
    launch(machine, grid,
           CountInBins<T>{Tensor<1>(source), counts.as<Word>(), bins, shared_bins,
                          static_cast<T>(histogram.low), static_cast<T>(histogram.high)});
  });
  copy_operand(machine, out, counts.operand());
}

}  // namespace foothill::cuda
