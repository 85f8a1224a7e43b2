#include "backend/cuda/nests.h"

namespace foothill::cuda {

Axes nest_over(const Dims& shape, size_t begin, size_t end, Order order,
               std::initializer_list<Dims> strides) {
  Axes axes;
  for (size_t d = end; d-- > begin;) {
    if (shape[d] == 1) continue;
    int64_t* stride = axes.emplace_back(shape[d], Offsets{}).strides.data();
    for (const Dims& own : strides) *stride++ = d < own.size() ? own[d] : 0;
  }
  if (order == Order::kOfMemory) sort_by_stride(axes, 0);
  merge_adjacent(axes);
  return axes;
}

}  // namespace foothill::cuda
