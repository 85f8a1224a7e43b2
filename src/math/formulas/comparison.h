// Formulas that compare and choose.
#pragma once

#include "math/formula.h"
#include "math/operations.h"

namespace foothill::math {

struct Eq : Predicate<2, kAllLanes> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a == b, V(1), V(0));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> a, Complex<T> b) {
    return {select(a.real == b.real && a.imag == b.imag, T{1}, T{0}), 0};
  }
};

struct Ne : Predicate<2, kAllLanes> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a == b, V(0), V(1));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> a, Complex<T> b) {
    return {1 - Eq::apply(a, b).real, 0};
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

template <class T>
FOOTHILL_PORTABLE T truth_of(Complex<T> z) {
  return select(z.real == 0 && z.imag == 0, T{0}, T{1});
}

struct LogicalNot : Predicate<1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return Eq::apply(x, V(0));
  }
};

struct LogicalAnd : Predicate<2, kAllLanes> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a == V(0) || b == V(0), V(0), V(1));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> a, Complex<T> b) {
    return {apply(truth_of(a), truth_of(b)), 0};
  }
};

struct LogicalOr : Predicate<2, kAllLanes> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return select(a == V(0) && b == V(0), V(0), V(1));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> a, Complex<T> b) {
    return {apply(truth_of(a), truth_of(b)), 0};
  }
};

struct LogicalXor : Predicate<2, kAllLanes> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return Ne::apply(LogicalNot::apply(a), LogicalNot::apply(b));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> a, Complex<T> b) {
    return {apply(truth_of(a), truth_of(b)), 0};
  }
};

struct IsFinite : Predicate<1, kDivisibleLanes> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return Lt::apply(abs(x), V(kInfinity<Lane<V>>));
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> z) {
    return {apply(z.real) * apply(z.imag), 0};
  }
};

struct Signbit : Predicate<1, kFloatLanes> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return Lt::apply(flip_sign(V(1), x), V(0));
  }
};

struct IsClose : Predicate<2, kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V relative, V absolute) {
    const V distance = abs(a - b);
    return select(a == b, V(1),
                  IsFinite::apply(distance) * Le::apply(distance, absolute + abs(relative * b)));
  }
};

struct IsCloseOrBothNan : Predicate<2, kFloatLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b, V relative, V absolute) {
    return select(is_not_a_number(a) && is_not_a_number(b), V(1),
                  IsClose::apply(a, b, relative, absolute));
  }
};

struct Maximum : Signature<kRealLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return at_least(a, b);
  }
};

struct Minimum : Signature<kRealLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return at_most(a, b);
  }
};

struct ClampBetween : Signature<kRealLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V lowest, V highest) {
    return at_most(at_least(x, lowest), highest);
  }
};

struct NanToNum : Signature<kFloatLanes, 1, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V nan, V highest, V lowest) {
    return select(is_not_a_number(x), nan,
                  select(abs(x) == V(kInfinity<Lane<V>>), select(x > V(0), highest, lowest), x));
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

struct Where : Signature<kAllLanes, 3> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V condition, V a, V b) {
    return select(condition == V(0), b, a);
  }

  template <class T>
  static FOOTHILL_PORTABLE Complex<T> apply(Complex<T> condition, Complex<T> a, Complex<T> b) {
    return condition.real == 0 ? b : a;
  }
};

struct MaskedFill : Signature<kRealLanes, 2, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V mask, V value) {
    return select(mask == V(0), x, value);
  }
};

}  // namespace foothill::math
