// The numbers that an element type can hold.
#pragma once

#include <cstdint>

#include "base/dtype.h"

namespace foothill {

// Both ends are included.
template <class T>
struct Interval {
  T lowest;
  T highest;

  constexpr bool contains(T value) const { return lowest <= value && value <= highest; }
};

// For a float or a complex type.
double largest_finite(DType dtype);

// The int64 values within a real type's range, whether or not it holds each of them exactly.
Interval<int64_t> integer_range(DType dtype);

// The largest integer up to which a real type holds every integer.
int64_t largest_exact_integer(DType dtype);

// The lowest and highest numbers of a real type among `integers`; lowest > highest if it has none.
Interval<int64_t> representable_within(DType dtype, Interval<int64_t> integers);

// The lowest and highest numbers of a float type in [from, to); lowest > highest if it has none.
Interval<double> representable_within(DType dtype, double from, double to);

}  // namespace foothill
