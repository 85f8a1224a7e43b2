// Elements as exact numbers: the reference for every conversion. It shares no code with the
// library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/dtype.h"

namespace foothill::test {

// Holds every 64-bit integer and every double.
using Exact = long double;

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

struct Number {
  Exact real = 0;
  Exact imag = 0;
};

Number decode(DType dtype, const void* element);

// Floats round once, to nearest even. Integers wrap.
void encode(DType dtype, Number value, void* element);

// What a value becomes in a real type, or in one part of a complex type.
Exact rounded(DType dtype, Exact value);

// The distance between a float type's neighbours around a value.
Exact unit_in_last_place(DType dtype, Exact value);

// Zeros of different signs differ, and NaNs do not.
bool same_number(Exact a, Exact b);

// Values of a type at which conversions and formulas tend to go wrong.
std::vector<Number> edge_values(DType dtype);

std::vector<DType> members(DTypeSet dtypes);

// The same numbers in every run and with every standard library (SplitMix64).
class Dice {
 public:
  uint64_t bits();
  int64_t below(int64_t limit) { return static_cast<int64_t>(bits() % limit); }
  int64_t between(int64_t lowest, int64_t highest) { return lowest + below(highest - lowest + 1); }

 private:
  uint64_t state_ = 0;
};

}  // namespace foothill::test
