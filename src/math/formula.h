// What a formula is: a struct with a Signature, and a function `template <class V> static V
// apply(V...)` of its inputs and then its parameters. That is written in the operations of lanes.h,
// operations.h and functions.h. For complex types V is one Complex.
#pragma once

#include "base/dtype.h"

namespace foothill::math {

inline constexpr DTypeSet kFloatLanes{DType::kF32, DType::kF64};
inline constexpr DTypeSet kRealLanes = kFloatLanes | kIndexTypes;
inline constexpr DTypeSet kDivisibleLanes = kFloatLanes | kComplexTypes;
inline constexpr DTypeSet kAllLanes = kRealLanes | kComplexTypes;

// Stands in for a dtype that a formula has no kernel for. It holds all of that dtype's values.
constexpr DType lane_dtype(DType dtype) {
  if (category(dtype) > Category::kInteger) return computed(dtype);
  return ordinal(dtype) < ordinal(DType::kU32) || dtype == DType::kI32 ? DType::kI32 : DType::kI64;
}

// Inputs and parameters together.
inline constexpr size_t kMaxFormulaValues = 4;

// There is a kernel for each of `Types`. Parameters are the same for every element.
template <const DTypeSet& Types, size_t Inputs, size_t Parameters = 0>
struct Signature {
  static_assert(Inputs + Parameters <= kMaxFormulaValues);
  static constexpr DTypeSet kTypes = Types;
  static constexpr size_t kArity = Inputs;
  static constexpr size_t kParameters = Parameters;

  // Whether the result is a truth value, as 1 or 0.
  static constexpr bool kIsPredicate = false;

  // A tuned formula has no parameters, may list 16-bit floats among its types, and gets loops and
  // GPU kernels of its own. That takes over ten times as long to compile.
  static constexpr bool kIsTuned = false;
};

template <size_t Inputs, const DTypeSet& Types = kRealLanes, size_t Parameters = 0>
struct Predicate : Signature<Types, Inputs, Parameters> {
  static constexpr bool kIsPredicate = true;
};

}  // namespace foothill::math
