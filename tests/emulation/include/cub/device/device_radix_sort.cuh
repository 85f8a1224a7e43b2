// CUB's stable sort of pairs, for a build that runs on the host.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* current, T* alternate) : buffers{current, alternate} {}
  T* Current() const { return buffers[0]; }

  std::array<T*, 2> buffers;
};

struct DeviceRadixSort {
  template <class Key, class Value, class Count>
  static cudaError_t SortPairs(void* memory, size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, Count count, int begin_bit, int end_bit,
                               cudaStream_t stream) {
    if (memory == nullptr) {
      bytes = count * sizeof(size_t);
      return cudaSuccess;
    }
    const auto sort = [=] {
      const auto digits = [&](size_t i) {
        return uint64_t{keys.Current()[i]} << (64 - end_bit) >> (64 - end_bit + begin_bit);
      };
      auto* order = static_cast<size_t*>(memory);
      std::iota(order, order + count, 0);
      std::stable_sort(order, order + count,
                       [&](size_t a, size_t b) { return digits(a) < digits(b); });
      for (size_t i = 0; i < count; ++i) {
        keys.buffers[1][i] = keys.Current()[order[i]];
        values.buffers[1][i] = values.Current()[order[i]];
      }
    };
    std::swap(keys.buffers[0], keys.buffers[1]);
    std::swap(values.buffers[0], values.buffers[1]);
    return emulation::enqueue(stream, sort);
  }
};

}  // namespace cub
