// Formulas that only compare and choose, and so are exact.
#pragma once

#include "math/formula.h"
#include "math/operations.h"

namespace foothill::math {

struct Eq : Predicate<2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a == b, V(1), V(0));
  }
};

struct Ne : Predicate<2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a == b, V(0), V(1));
  }
};

struct Lt : Predicate<2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a < b, V(1), V(0));
  }
};

struct Le : Predicate<2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a < b || a == b, V(1), V(0));
  }
};

struct Gt : Predicate<2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return Lt::apply(b, a);
  }
};

struct Ge : Predicate<2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return Le::apply(b, a);
  }
};

struct LogicalNot : Predicate<1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return Eq::apply(x, V(0));
  }
};

struct Clamp : Signature<kRealLanes, 1, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V lowest, V highest) {
    return at_most(at_least(x, lowest), highest);
  }
};

struct ClampMin : Signature<kRealLanes, 1, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V lowest) {
    return at_least(x, lowest);
  }
};

struct ClampMax : Signature<kRealLanes, 1, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V highest) {
    return at_most(x, highest);
  }
};

struct Threshold : Signature<kRealLanes, 1, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V threshold, V value) {
    return select(x < threshold || x == threshold, value, x);
  }
};

struct Where : Signature<kRealLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V condition, V a, V b) {
    return select(condition == V(0), b, a);
  }
};

struct MaskedFill : Signature<kRealLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V mask, V value) {
    return select(mask == V(0), x, value);
  }
};

}  // namespace foothill::math
