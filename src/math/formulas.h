// The definitions of the listed formulas, for kernels. Operators need only formula_list.h.
//
// A formula has kArity operands, a kernel for each dtype in kTypes, and a function
// `template <class V> static V apply(V...)` written in the operations of lanes.h. For 16-bit floats
// the lanes are f32. For complex types V is one Complex.
#pragma once

#include <type_traits>

#include "math/formula_list.h"
#include "math/reciprocal.h"
#include "math/remainder.h"

namespace foothill::math {

// Applies F to lanes whose result will be stored as T. Where that has 16 bits, F may offer a
// cheaper apply_for_16_bits, if that rounds to the same result.
template <class F, class T, class... V>
FOOTHILL_PORTABLE auto apply_stored(V... operands) {
  if constexpr (Float16<T> && requires { F::apply_for_16_bits(operands...); }) {
    return F::apply_for_16_bits(operands...);
  } else {
    return F::apply(operands...);
  }
}

// Calls visitor(Formula::kName, std::type_identity<Name>{}) for every formula.
template <class Visitor>
constexpr void for_each_formula(const Visitor& visitor) {
#define FOOTHILL_VISIT(Name) visitor(Formula::k##Name, std::type_identity<Name>{});
  FOOTHILL_FORMULAS(FOOTHILL_VISIT)
#undef FOOTHILL_VISIT
}

}  // namespace foothill::math
