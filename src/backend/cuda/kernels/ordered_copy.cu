// A copy to an output that overlaps itself. A stable sort by address finds each element's last
// writer.
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/locator.cuh"
#include "backend/cuda/kernels/pairs.h"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/nests.h"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

struct ListWriters {
  uint64_t* targets;
  uint64_t* positions;
  Locator<1, int64_t, kMaxRank> out;
  int64_t lowest;

  __device__ void operator()(int64_t position) const {
    targets[position] = out.offsets(position)[0] - lowest;
    positions[position] = position;
  }
};

struct WriteLast {
  const uint64_t* targets;
  const uint64_t* positions;
  int64_t count;
  std::byte* out;
  const std::byte* source;
  int64_t size;

  __device__ void operator()(int64_t i) const {
    if (i + 1 < count && targets[i + 1] == targets[i]) return;
    for (int64_t byte = 0; byte < size; ++byte) {
      out[targets[i] * size + byte] = source[positions[i] * size + byte];
    }
  }
};

}  // namespace

void copy_in_order(const Machine& machine, const Operand& out, const Operand& in) {
  const int64_t count = out.count();
  if (count == 0) return;
  const Temporary source(machine, in, out.dtype);
  const Range reach = out.layout->reach();
  Pairs<uint64_t> writers(machine, count);
  const Locator<1, int64_t, kMaxRank> targets(
      nest_over(out.shape(), Order::kRowMajor, {*out.strides()}));
  for_each_item(machine, count,
                ListWriters{writers.keys(), writers.values(), targets, reach.begin});
  writers.sort(reach.size() - 1);
  for_each_item(machine, count,
                WriteLast{writers.keys(), writers.values(), count, out.at(reach.begin),
                          source.operand().data, size_of(out.dtype)});
}

}  // namespace foothill::cuda
