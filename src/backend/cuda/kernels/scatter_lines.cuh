// A scatter as independent lines: all that has the same coordinates off the scattered dimension.
#pragma once

#include "backend/cuda/kernels/elements.cuh"
#include "backend/cuda/kernels/faults.cuh"
#include "backend/cuda/kernels/locator.cuh"
#include "math/combine.h"

namespace foothill::cuda {

// Integers wrap, so unsigned ones stand for all.
inline constexpr DTypeSet kScatteredTypes = kMovedTypes | kBoolType | kFloats;

struct ScatterLines {
  enum Role : uint8_t { kOut, kBase, kIndex, kUpdates, kPosition, kRoles };
  using Starts = Locator<kRoles>::Found;

  DType dtype;  // Among kScatteredTypes.
  math::Combine combine;
  bool updates_are_computed;  // They are floats, for a 16-bit output.
  std::byte* out;
  const std::byte* base;
  Indices indices;
  const std::byte* updates;
  int64_t count;
  int64_t updates_per_line;
  int64_t limit;
  Offsets steps;  // Along a line.
  Locator<kRoles> starts;
  FaultSink faults;

  __device__ int64_t offset(const Starts& line, Role role, int64_t number) const {
    return line[role] + number * steps[role];
  }

  template <class T>
  __device__ T& target(const Starts& line, int64_t index) const {
    return reinterpret_cast<T*>(out)[offset(line, kOut, index)];
  }

  __device__ int64_t index(const Starts& line, int64_t number) const {
    return indices[offset(line, kIndex, number)];
  }

  __device__ bool accepts(int64_t index, const Starts& line, int64_t number) const {
    return is_valid(index, limit, offset(line, kPosition, number), faults);
  }

  template <class T>
  __device__ Computed<T> update(const Starts& line, int64_t number) const {
    const int64_t at = offset(line, kUpdates, number);
    if (Float16<T> && updates_are_computed)
      return reinterpret_cast<const Computed<T>*>(updates)[at];
    return cast<Computed<T>>(reinterpret_cast<const T*>(updates)[at]);
  }

  template <class T>
  __device__ T combined(T old, T value) const {
    switch (combine) {
      case math::Combine::kAdd: return math::combine<math::Combine::kAdd>(old, value);
      case math::Combine::kMultiply: return math::combine<math::Combine::kMultiply>(old, value);
      default: return value;
    }
  }
};

// For lines that are few and long. The output already holds the base.
void scatter_by_sorting(const Machine& machine, const ScatterLines& lines);

}  // namespace foothill::cuda
