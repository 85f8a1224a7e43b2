// The functions of functions.h for one complex number, computed in double and rounded once.
// They are the C library's, and on a GPU Thrust's, as in PyTorch. cuda::std::complex would lose
// the digits of asinh and atanh near 0.
#pragma once

#ifdef __CUDACC__
#include <thrust/complex.h>
#else
#include <complex>
#endif

#include "base/element.h"
#include "math/functions.h"

// Out of line, so that all formulas and both complex dtypes share one copy of each function.
#ifdef __CUDACC__
#define FOOTHILL_COMPLEX_LIBRARY thrust
#define FOOTHILL_ONE_COPY inline __host__ __device__ __noinline__
#else
#define FOOTHILL_COMPLEX_LIBRARY std
#define FOOTHILL_ONE_COPY inline __attribute__((noinline))
#endif

#define FOOTHILL_COMPLEX_FUNCTION(name)                                       \
  FOOTHILL_ONE_COPY Complex<double> name(Complex<double> z) {                 \
    const FOOTHILL_COMPLEX_LIBRARY::complex<double> argument(z.real, z.imag); \
    const auto result = FOOTHILL_COMPLEX_LIBRARY::name(argument);             \
    return {result.real(), result.imag()};                                    \
  }                                                                           \
  FOOTHILL_PORTABLE Complex<float> name(Complex<float> z) {                   \
    return cast<Complex<float>>(name(cast<Complex<double>>(z)));              \
  }

namespace foothill::math {

FOOTHILL_COMPLEX_FUNCTION(acosh)
FOOTHILL_COMPLEX_FUNCTION(asinh)
FOOTHILL_COMPLEX_FUNCTION(atanh)
FOOTHILL_COMPLEX_FUNCTION(cos)
FOOTHILL_COMPLEX_FUNCTION(cosh)
FOOTHILL_COMPLEX_FUNCTION(exp)
FOOTHILL_COMPLEX_FUNCTION(log)
FOOTHILL_COMPLEX_FUNCTION(sin)
FOOTHILL_COMPLEX_FUNCTION(sinh)
FOOTHILL_COMPLEX_FUNCTION(sqrt)
FOOTHILL_COMPLEX_FUNCTION(tan)
FOOTHILL_COMPLEX_FUNCTION(tanh)

template <class T>
FOOTHILL_PORTABLE Complex<T> log_to_base(Complex<T> z, double log_of_base) {
  const Complex<double> natural = log(cast<Complex<double>>(z));
  return {static_cast<T>(natural.real / log_of_base), static_cast<T>(natural.imag / log_of_base)};
}

template <class T>
FOOTHILL_PORTABLE Complex<T> log2(Complex<T> z) {
  return log_to_base(z, std::numbers::ln2);
}

template <class T>
FOOTHILL_PORTABLE Complex<T> log10(Complex<T> z) {
  return log_to_base(z, std::numbers::ln10);
}

}  // namespace foothill::math

#undef FOOTHILL_COMPLEX_FUNCTION
#undef FOOTHILL_ONE_COPY
#undef FOOTHILL_COMPLEX_LIBRARY
