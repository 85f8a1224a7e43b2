// The primitives whose indices name slices or rows.
#include "backend/cuda/kernels/faults.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/rows.cuh"

namespace foothill::cuda {
namespace {

struct CheckIndices {
  Indices indices;
  Locator<1> elements;
  int64_t limit;
  FaultSink faults;

  __device__ void operator()(int64_t position) const {
    is_valid(indices[elements.offsets(position)[0]], limit, position, faults);
  }
};

void check_indices(const Machine& machine, const Operand& index, int64_t limit) {
  const Locator<1> elements(nest_over(index.shape(), Order::kRowMajor, {*index.strides()}));
  for_each_item(machine, index.count(),
                CheckIndices{{index.data, index.dtype}, elements, limit, machine.faults});
}

template <class T>
struct FetchSlices {
  enum : uint8_t { kOut, kSource, kIndex, kPosition };

  T* out;
  const T* source;
  Indices indices;
  int64_t limit;
  int64_t slice_step;
  FaultSink faults;

  __device__ void operator()(const Place<4>& place) const {
    // Null for a bad index.
    const auto element = [&](int i) -> const T* {
      const int64_t index = indices[place.offset(kIndex, i)];
      if (!is_valid(index, limit, place.offset(kPosition, i), faults)) return nullptr;
      return source + place.offset(kSource, i) + index * slice_step;
    };
    Quad<T> quad{};
    if (place.steps[kIndex] != 0) {
      place.for_each([&](int i) {
        if (const T* own = element(i)) quad[i] = *own;
      });
    } else if (const T* first = element(0)) {
      quad = load_quad<T>(first, place.steps[kSource], place.size);
    }
    store_quad(out + place.offsets[kOut], place.steps[kOut], place.size, quad);
  }
};

// A thread takes a quad of one segment's columns through all of its rows, in order.
template <class T>
struct ReduceRows {
  using Kind = ReduceSegments::Kind;

  ReduceSegments reduce;
  Tensor<2> out;
  Tensor<2> source;
  Tensor<1> index;
  Tensor<1> segments;
  Tensor<1> factors;
  Tensor<1> sizes;
  Tensor<2> winners;

  __device__ void operator()(const Coordinates<2>& at) const {
    const int64_t segment = at[0];
    const int64_t column = at[1] * kQuad;
    const int64_t length = index.shape[0];
    const auto segment_of = [&](int64_t member) { return segments.read<int64_t>({member}); };
    Quad<T> totals{};
    Quad<int64_t> best{};
    int64_t size = 0;
    for (int64_t member = first_where(length, [&](int64_t m) { return segment_of(m) >= segment; });
         member < length && segment_of(member) == segment; ++member) {
      const auto row = index.read<int64_t>({member});
      if (row == reduce.ignored_index || row < 0 || row >= source.shape[0]) continue;
      const Quad<T> terms = source.read_quad<T>({row, column});
      const T factor = factors ? factors.read<T>({member}) : 1;
      FOOTHILL_UNROLL
      for (int i = 0; i < kQuad; ++i) {
        if (reduce.kind != Kind::kMax) {
          totals[i] += terms[i] * factor;
        } else if (size == 0 || (!(terms[i] <= totals[i]) && !is_nan_value(totals[i]))) {
          // The first of equals wins, and a NaN beats every number.
          totals[i] = terms[i];
          best[i] = row;
        }
      }
      ++size;
    }
    if (reduce.kind == Kind::kMean && size > 0) {
      FOOTHILL_UNROLL
      for (T& total : totals) total /= static_cast<T>(size);
    }
    out.write_quad({segment, column}, totals);
    if (winners) winners.write_quad({segment, column}, best);
    if (sizes && column == 0) sizes.write({segment}, size);
  }
};

}  // namespace

void run(const Machine& machine, const GatherSlices& gather, Operands operands) {
  const Operand& out = operands[GatherSlices::kOut];
  const Operand& source = operands[GatherSlices::kSource];
  const Operand& index = operands[GatherSlices::kIndex];
  const size_t dim = gather.dim;
  // An index is checked even if its slice is empty.
  if (out.count() == 0) return check_indices(machine, index, source.shape()[dim]);

  // The index's dimensions begin here among the output's.
  const size_t first = index.rank() == out.rank() && source.rank() == out.rank() ? 0 : dim;
  const auto placed = [&](const Dims& strides) {
    Dims all(first, 0);
    all.append(strides);
    return all;
  };
  Dims kept(out.rank(), 0);
  for (size_t d = 0; d < source.rank(); ++d) {
    if (d != dim) kept[d < dim ? d : d + out.rank() - source.rank()] = source.stride(d);
  }
  const Axes axes = nest_over(out.shape(), Order::kOfMemory,
                              {*out.strides(), kept, placed(*index.strides()),
                               placed(Layout::row_major(index.shape()).strides)});
  visit_among<kMovedTypes>(moved_as(out.dtype), [&]<class T>(std::type_identity<T>) {
    for_each_quad<4>(machine, axes,
                     FetchSlices<T>{reinterpret_cast<T*>(out.data),
                                    reinterpret_cast<const T*>(source.data),
                                    {index.data, index.dtype},
                                    source.shape()[dim],
                                    source.stride(dim),
                                    machine.faults});
  });
}

void run(const Machine& machine, const ReduceSegments& reduce, Operands operands) {
  using enum ReduceSegments::Role;
  const Tensor<2> out(operands[kOut]);
  check_indices(machine, operands[kIndex], operands[kSource].shape()[0]);
  visit_computed(operands[kSource].dtype, [&]<class T>(std::type_identity<T>) {
    for_each_in<2>(
        machine, {out.shape[0], std::max<int64_t>(ceil_div(out.shape[1], kQuad), 1)},
        ReduceRows<T>{reduce, out, Tensor<2>(operands[kSource]), Tensor<1>(operands[kIndex]),
                      Tensor<1>(operands[kSegments]), Tensor<1>(operands[kFactors]),
                      Tensor<1>(operands[kSizes]), Tensor<2>(operands[kWinners])});
  });
}

}  // namespace foothill::cuda
