// The parts of a step of AdamW.
#pragma once

#include "math/formula.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

struct FirstMoment : Signature<kFloatLanes, 2, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V moment, V gradient, V kept, V taken) {
    return kept * moment + taken * gradient;
  }
};

struct SecondMoment : Signature<kFloatLanes, 2, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V moment, V gradient, V kept, V taken) {
    return kept * moment + taken * gradient * gradient;
  }
};

struct AdamDirection : Signature<kFloatLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V first, V second, V root_of_correction, V epsilon) {
    return first / (sqrt(second) / root_of_correction + epsilon);
  }
};

struct DecayAndStep : Signature<kFloatLanes, 3, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V direction, V step_size, V kept) {
    return kept * x - step_size * direction;
  }
};

}  // namespace foothill::math
