// Lane operations from a maths library, for plain numbers: on a GPU, CUDA's. For packs they are in
// backend/cpu/simd/functions.h.
#pragma once

#include <cmath>
#include <numbers>

#include "math/lanes.h"

namespace foothill::math {

using std::acos;
using std::acosh;
using std::asin;
using std::asinh;
using std::atan;
using std::atan2;
using std::atanh;
using std::cos;
using std::cosh;
using std::erf;
using std::erfc;
using std::exp;
using std::exp2;
using std::expm1;
using std::log;
using std::log10;
using std::log1p;
using std::log2;
using std::pow;
using std::rint;
using std::sin;
using std::sinh;
using std::sqrt;
using std::tan;
using std::tanh;

template <class V>
inline constexpr Lane<V> kPi = std::numbers::pi_v<Lane<V>>;

template <class V>
inline constexpr Lane<V> kLn2 = std::numbers::ln2_v<Lane<V>>;

}  // namespace foothill::math
