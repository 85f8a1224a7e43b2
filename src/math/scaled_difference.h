#pragma once

#include "math/lanes.h"

namespace foothill::math {

// (x - centre) * factor. The difference of the halves cannot overflow.
template <class V>
FOOTHILL_PORTABLE V scaled_difference(V x, V centre, V factor) {
  return (x * V(0.5) - centre * V(0.5)) * factor * V(2);
}

}  // namespace foothill::math
