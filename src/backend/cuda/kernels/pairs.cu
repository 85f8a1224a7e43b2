#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "backend/cuda/kernels/pairs.h"
#include "backend/cuda/status.h"

namespace foothill::cuda {

template <class Key>
Pairs<Key>::Pairs(const Machine& machine, int64_t count)
    : machine_(machine),
      count_(count),
      memory_(machine, 4 * count * int64_t{sizeof(Key)}),
      keys_(memory_.as<Key>()),
      values_(keys_ + count),
      spare_keys_(values_ + count),
      spare_values_(spare_keys_ + count) {}

template <class Key>
void Pairs<Key>::sort(Key largest) {
  if (largest == 0 || count_ == 0) return;
  cub::DoubleBuffer<Key> keys(keys_, spare_keys_);
  cub::DoubleBuffer<Key> values(values_, spare_values_);
  size_t bytes = 0;
  const auto sort_in = [&](void* memory) {
    check(
        cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, static_cast<Key>(count_), 0,
                                        static_cast<int>(std::bit_width(largest)), machine_.stream),
        "cub::DeviceRadixSort::SortPairs");
  };
  sort_in(nullptr);  // Only asks how much memory it needs.
  sort_in(Scratch(machine_, std::max<int64_t>(static_cast<int64_t>(bytes), 1)).data());
  if (keys.Current() != keys_) std::swap(keys_, spare_keys_);
  if (values.Current() != values_) std::swap(values_, spare_values_);
}

template class Pairs<uint32_t>;
template class Pairs<uint64_t>;

}  // namespace foothill::cuda
