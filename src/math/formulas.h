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

// Calls visitor(Formula::kName, std::type_identity<Name>{}) for every formula.
template <class Visitor>
constexpr void for_each_formula(const Visitor& visitor) {
#define FOOTHILL_VISIT(Name) visitor(Formula::k##Name, std::type_identity<Name>{});
  FOOTHILL_FORMULAS(FOOTHILL_VISIT)
#undef FOOTHILL_VISIT
}

}  // namespace foothill::math
