// Arithmetic on indices.
#pragma once

#include "math/formula.h"
#include "math/operations.h"

namespace foothill::math {

// Counts a negative index from the end. One that is out of range stays, so that a fault names it.
struct WrapIndex : Signature<kIndexTypes, 1, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V index, V size) {
    const V wrapped = plus(index, size);
    return select(index < V(0), select(wrapped < V(0), index, wrapped), index);
  }
};

}  // namespace foothill::math
