// A running count of the mask gives each chosen element its place.
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/locator.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/nests.h"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

struct Places {
  const int64_t* counts;
  int64_t stored;

  // Negative for an element that is not chosen, or does not fit.
  __device__ int64_t of(int64_t position) const {
    const int64_t before = position > 0 ? counts[position - 1] : 0;
    return counts[position] > before && before < stored ? before : -1;
  }
};

template <class T>
struct StoreElements {
  Places places;
  T* out;
  int64_t step;
  const T* source;
  Locator<1> elements;

  __device__ void operator()(int64_t position) const {
    const int64_t place = places.of(position);
    if (place >= 0) out[place * step] = source[elements.offsets(position)[0]];
  }
};

struct StoreCoordinates {
  Places places;
  int64_t* out;
  int64_t row_step;
  int64_t column_step;
  int rank;
  std::array<int64_t, kMaxRank> shape;

  __device__ void operator()(int64_t position) const {
    const int64_t place = places.of(position);
    for (int d = rank - 1; place >= 0 && d >= 0; position /= shape[d--]) {
      out[place * row_step + d * column_step] = position % shape[d];
    }
  }
};

}  // namespace

// It waits for the stream, since the host needs the count.
void run(const Machine& machine, const Compress& compress, Operands operands) {
  const Operand& out = operands[Compress::kOut];
  const Operand& mask = operands[Compress::kMask];
  const Operand& source = operands[Compress::kSource];
  const int64_t count = mask.count();
  *compress.count = 0;
  if (count == 0) return;
  const Temporary flags(machine, mask, DType::kBool);
  const Temporary counts(machine, {count}, DType::kI64);
  run(machine, Scan{Scan::Kind::kSum, DType::kBool},
      std::array{counts.operand(), flags.seen_as(*counts.operand().layout), Operand()});
  int64_t chosen = 0;
  check(cudaMemcpyAsync(&chosen, counts.as<int64_t>() + count - 1, sizeof chosen, cudaMemcpyDefault,
                        machine.stream),
        "cudaMemcpyAsync");
  check(cudaStreamSynchronize(machine.stream), "cudaStreamSynchronize");

  const bool is_packed = !source && out.rank() == 1;
  const int64_t rank = std::ssize(mask.shape());
  const int64_t room = is_packed ? (rank > 0 ? out.count() / rank : count) : out.shape()[0];
  const Places places{counts.as<int64_t>(), std::min(chosen, room)};
  *compress.count = places.stored;
  if (places.stored == 0 || out.count() == 0) return;
  if (!source) {
    StoreCoordinates store{places,
                           reinterpret_cast<int64_t*>(out.data),
                           out.stride(0),
                           is_packed ? places.stored * out.stride(0) : out.strides()->back(),
                           static_cast<int>(rank),
                           {}};
    std::ranges::copy(mask.shape(), store.shape.begin());
    return for_each_item(machine, count, store);
  }
  const Locator<1> elements(nest_over(source.shape(), Order::kRowMajor, {*source.strides()}));
  visit_among<kMovedTypes>(moved_as(out.dtype), [&]<class T>(std::type_identity<T>) {
    for_each_item(machine, count,
                  StoreElements<T>{places, reinterpret_cast<T*>(out.data), out.stride(0),
                                   reinterpret_cast<const T*>(source.data), elements});
  });
}

}  // namespace foothill::cuda
