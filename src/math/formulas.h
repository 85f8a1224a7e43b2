// The definitions of the listed formulas.
#pragma once

#include <type_traits>

#include "math/formula_list.h"
#include "math/formulas/activation.h"
#include "math/formulas/activation_gradients.h"
#include "math/formulas/adam.h"
#include "math/formulas/arithmetic.h"
#include "math/formulas/bitwise.h"
#include "math/formulas/comparison.h"
#include "math/formulas/complex.h"
#include "math/formulas/elementary.h"
#include "math/formulas/index.h"
#include "math/formulas/layer.h"
#include "math/formulas/loss.h"
#include "math/formulas/random.h"
#include "math/formulas/reciprocal.h"
#include "math/formulas/remainder.h"
#include "math/formulas/rounding.h"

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
