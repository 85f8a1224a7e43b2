// The elementary functions of real numbers.
#pragma once

#include "math/formula.h"
#include "math/functions.h"
#include "math/lanes.h"

namespace foothill::math {

struct Sqrt : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return sqrt(x);
  }
};

struct Rsqrt : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return V(1) / sqrt(x);
  }
};

struct Log : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return log(x);
  }
};

struct Exp : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return exp(x);
  }
};

struct Sin : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return sin(x);
  }
};

struct Cos : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return cos(x);
  }
};

struct Tanh : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return tanh(x);
  }
};

}  // namespace foothill::math
