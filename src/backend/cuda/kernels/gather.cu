#include "backend/cuda/kernels/elementwise.cuh"
#include "backend/cuda/kernels/faults.cuh"
#include "backend/cuda/kernels/primitives.h"

namespace foothill::cuda {
namespace {

struct EvenSteps {
  int64_t stride;

  __device__ std::array<int64_t, 1> offsets(int64_t position) const { return {position * stride}; }
};

// Sizes above 1 multiply to at most 2^56.
using AnySteps = Locator<1, int64_t, 56>;

template <class T, class Steps>
struct Fetch {
  const T* source;
  int64_t count;
  Steps steps;
  FaultSink faults;

  __device__ T operator()(int64_t index, Position position) const {
    return is_valid(index, count, position.value, faults) ? source[steps.offsets(index)[0]] : T{};
  }
};

template <class T>
void gather(const Machine& machine, const Operand& source, const std::array<Operand, 2>& operands) {
  Axes axes = axes_of(source.shape(), {source.strides()});
  merge_adjacent(axes);
  const T* data = reinterpret_cast<const T*>(source.data);
  if (axes.size() > 1 && source.count() > 0) {
    const Fetch<T, AnySteps> fetch{data, source.count(), AnySteps(axes), machine.faults};
    return for_each_element<false, T, int64_t, Position>(machine, operands, fetch);
  }
  const Fetch<T, EvenSteps> fetch{
      data, source.count(), {extract_axis(axes).strides[0]}, machine.faults};
  if (operands[1].dtype == DType::kI32) {
    for_each_element<true, T, int32_t, Position>(machine, operands, fetch);
  } else {
    for_each_element<true, T, int64_t, Position>(machine, operands, fetch);
  }
}

}  // namespace

void run(const Machine& machine, const Gather& /*gather*/, Operands operands) {
  Operand out = operands[Gather::kOut];
  out.dtype = moved_as(out.dtype);
  visit_among<kMovedTypes>(out.dtype, [&]<class T>(std::type_identity<T>) {
    gather<T>(machine, operands[Gather::kSource], {out, operands[Gather::kIndex]});
  });
}

}  // namespace foothill::cuda
