// The routines of LAPACK that Foothill uses, by the type of their elements. Its C header is a
// package of its own, so they are declared here. A letter's length follows the other arguments.
#pragma once

#include <complex>
#include <cstddef>

namespace foothill::cpu::lapack {

template <class T>
using Real = decltype(std::abs(T()));

template <class T>
using Getrf = void(const int* m, const int* n, T* a, const int* lda, int* pivots, int* info);
template <class T>
using Getrs = void(const char* form, const int* n, const int* columns, const T* a, const int* lda,
                   const int* pivots, T* b, const int* ldb, int* info, size_t);
template <class T>
using Potrf = void(const char* half, const int* n, T* a, const int* lda, int* info, size_t);
template <class T>
using Geqrf = void(const int* m, const int* n, T* a, const int* lda, T* tau, T* work,
                   const int* lwork, int* info);
template <class T>
using Orgqr = void(const int* m, const int* n, const int* k, T* a, const int* lda, const T* tau,
                   T* work, const int* lwork, int* info);
template <class T>
using Gesdd = void(const char* job, const int* m, const int* n, T* a, const int* lda, T* s, T* u,
                   const int* ldu, T* vt, const int* ldvt, T* work, const int* lwork, int* iwork,
                   int* info, size_t);

template <class T>
struct Routines;

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming)
#define FOOTHILL_LAPACK(T, p, generator)     \
  extern "C" {                               \
  Getrf<T> p##getrf_;                        \
  Getrs<T> p##getrs_;                        \
  Potrf<T> p##potrf_;                        \
  Geqrf<T> p##geqrf_;                        \
  Orgqr<T> generator;                        \
  }                                          \
  template <>                                \
  struct Routines<T> {                       \
    static constexpr auto getrf = p##getrf_; \
    static constexpr auto getrs = p##getrs_; \
    static constexpr auto potrf = p##potrf_; \
    static constexpr auto geqrf = p##geqrf_; \
    static constexpr auto orgqr = generator; \
  };

FOOTHILL_LAPACK(float, s, sorgqr_)
FOOTHILL_LAPACK(double, d, dorgqr_)
FOOTHILL_LAPACK(std::complex<float>, c, cungqr_)
FOOTHILL_LAPACK(std::complex<double>, z, zungqr_)
#undef FOOTHILL_LAPACK

extern "C" Gesdd<float> sgesdd_;
extern "C" Gesdd<double> dgesdd_;
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

}  // namespace foothill::cpu::lapack
