// What only integers can do.
#pragma once

#include "math/formula.h"
#include "math/operations.h"

namespace foothill::math {

struct BitwiseAnd : Signature<kIndexTypes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return a & b;
  }
};

struct BitwiseOr : Signature<kIndexTypes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return a | b;
  }
};

struct BitwiseXor : Signature<kIndexTypes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return a ^ b;
  }
};

struct BitwiseNot : Signature<kIndexTypes, 1> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V x) {
    return x ^ V(-1);
  }
};

template <class T>
FOOTHILL_PORTABLE bool shifts_all_out(T count) {
  return static_cast<Wrapping<T>>(count) >= 8 * sizeof(T);
}

struct LeftShift : Signature<kIndexTypes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return each_lane(OfOne{}, a, b);
  }

 private:
  struct OfOne {
    template <class T>
    FOOTHILL_PORTABLE T operator()(T a, T b) const {
      return shifts_all_out(b) ? 0 : static_cast<T>(static_cast<Wrapping<T>>(a) << b);
    }
  };
};

struct RightShift : Signature<kIndexTypes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return each_lane(OfOne{}, a, b);
  }

 private:
  struct OfOne {
    template <class T>
    FOOTHILL_PORTABLE T operator()(T a, T b) const {
      return a >> (shifts_all_out(b) ? static_cast<T>(8 * sizeof(T) - 1) : b);
    }
  };
};

struct Gcd : Signature<kIndexTypes, 2> {
  template <class V>
  static FOOTHILL_PORTABLE V apply(V a, V b) {
    return each_lane(OfOne{}, a, b);
  }

 private:
  struct OfOne {
    template <class T>
    FOOTHILL_PORTABLE T operator()(T a, T b) const {
      auto kept = static_cast<Wrapping<T>>(a < 0 ? negated(a) : a);
      auto rest = static_cast<Wrapping<T>>(b < 0 ? negated(b) : b);
      while (rest != 0) {
        const auto next = kept % rest;
        kept = rest;
        rest = next;
      }
      return static_cast<T>(kept);
    }
  };
};

}  // namespace foothill::math
