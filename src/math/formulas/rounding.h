// Rounding to whole numbers, and the divisions that do so. An integer divided by 0 gives 0.
#pragma once

#include "math/formula.h"
#include "math/formulas/remainder.h"
#include "math/functions.h"
#include "math/operations.h"

namespace foothill::math {

struct Floor : Signature<kRealLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    if constexpr (Real<Lane<V>>) {
      return floor(x);
    } else {
      return x;
    }
  }
};

struct Ceil : Signature<kRealLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    if constexpr (Real<Lane<V>>) {
      return negated(floor(negated(x)));
    } else {
      return x;
    }
  }
};

struct Trunc : Signature<kRealLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    if constexpr (Real<Lane<V>>) {
      return trunc(x);
    } else {
      return x;
    }
  }
};

struct Round : Signature<kRealLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    if constexpr (Real<Lane<V>>) {
      return rint(x);
    } else {
      return x;
    }
  }
};

// To the nearest whole number in [lowest, highest], and to the even one of two. NaN becomes 0.
struct RoundSaturated : Signature<kFloatLanes, 1, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V lowest, V highest) {
    const V within = select(x < lowest, lowest, select(x > highest, highest, x));
    return select(is_not_a_number(x), V(0), rint(within));
  }
};

struct Frac : Signature<kFloatLanes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return x - trunc(x);
  }
};

// To a multiple of down / up. One of the two is 1.
struct RoundScaled : Signature<kFloatLanes, 1, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x, V up, V down) {
    return rint(x * up / down) * down / up;
  }
};

// The remainder with the dividend's sign.
struct Fmod : Signature<kRealLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    if constexpr (Real<Lane<V>>) {
      return flip_sign(Remainder::apply(abs(a), abs(b)), a);
    } else {
      return each_lane(OfIntegers{}, a, b);
    }
  }

 private:
  struct OfIntegers {
    template <class T>
    FOOTHILL_PORTABLE T operator()(T a, T b) const {
      if (b == 0) return a;
      return b == -1 ? 0 : a % b;
    }
  };
};

struct TruncDiv : Signature<kRealLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    if constexpr (Real<Lane<V>>) {
      return trunc(a / b);
    } else {
      return each_lane(OfIntegers{}, a, b);
    }
  }

 private:
  struct OfIntegers {
    template <class T>
    FOOTHILL_PORTABLE T operator()(T a, T b) const {
      if (b == 0) return 0;
      return b == -1 ? negated(a) : a / b;
    }
  };
};

// Agrees with Remainder, which the floor of a rounded quotient would not.
struct FloorDiv : Signature<kRealLanes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    if constexpr (Real<Lane<V>>) {
      const V rest = Fmod::apply(a, b);
      const V towards_zero = (a - rest) / b;
      const V nearly = select(rounds_up(rest, b), towards_zero - V(1), towards_zero);
      const V whole = select(nearly - floor(nearly) > V(0.5), floor(nearly) + V(1), floor(nearly));
      return select(b == V(0), a / b, select(nearly == V(0), flip_sign(V(0), a / b), whole));
    } else {
      return each_lane(OfIntegers{}, a, b);
    }
  }

 private:
  template <class V>
  static FOOTHILL_PORTABLE auto rounds_up(V rest, V divisor) {
    return (rest < V(0) && divisor > V(0)) || (rest > V(0) && divisor < V(0));
  }

  struct OfIntegers {
    template <class T>
    FOOTHILL_PORTABLE T operator()(T a, T b) const {
      if (b == 0 || b == -1) return times(a, b);
      return a / b - (rounds_up(a % b, b) ? 1 : 0);
    }
  };
};

}  // namespace foothill::math
