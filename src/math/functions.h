// Lane operations from a maths library, for plain numbers: on a GPU, CUDA's. For packs they are in
// backend/cpu/simd/functions.h.
#pragma once

#include <cmath>

namespace foothill::math {

using std::cos;
using std::erf;
using std::exp;
using std::expm1;
using std::log;
using std::log1p;
using std::pow;
using std::sin;
using std::sqrt;
using std::tanh;

}  // namespace foothill::math
