// The largest or the smallest of some elements, with its position.
#pragma once

#include "backend/cuda/kernels/operands.cuh"

namespace foothill::cuda {

template <class T>
struct Extreme {
  T value;
  int64_t position;

  __device__ static Extreme none() { return {0, -1}; }
};

// A NaN beats every number.
struct Contest {
  bool largest_wins;
  bool latest_wins;  // Among equals, and among NaNs.

  template <class T>
  __device__ Extreme<T> operator()(const Extreme<T>& a, const Extreme<T>& b) const {
    if (a.position < 0 || b.position < 0) return a.position < 0 ? b : a;
    const bool first_is_nan = is_nan_value(a.value);
    bool first_wins = (a.position > b.position) == latest_wins;
    if (first_is_nan != is_nan_value(b.value)) {
      first_wins = first_is_nan;
    } else if (!first_is_nan && a.value != b.value) {
      first_wins = (a.value > b.value) == largest_wins;
    }
    return {first_wins ? a.value : b.value, first_wins ? a.position : b.position};
  }
};

}  // namespace foothill::cuda
