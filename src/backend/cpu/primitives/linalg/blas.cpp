// These functions take the place of the reference BLAS's. Matrices are column-major, options are
// letters, and every argument is a pointer. The letters' hidden lengths are not needed.
#include "backend/cpu/primitives/linalg/blas.h"

#include <cstring>
#include <string_view>

#include "acl/acl.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/matmul/method.h"
#include "backend/cpu/primitives/primitives.h"
#include "base/error.h"

namespace foothill::cpu {
namespace {

thread_local const Machine* current = nullptr;

// Fewer multiplications than this are quicker in plain loops than the set-up of a kernel.
constexpr int64_t kSmallProduct = 2048;

bool is(const char* option, char letter) { return (*option & ~0x20) == letter; }

template <class T>
struct Matrix {
  T* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;

  T& operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  Block block() const {
    return {reinterpret_cast<std::byte*>(data), kDTypeOf<T>, row_stride, column_stride};
  }

  // In the order in which the elements lie.
  template <class Visit>
  void for_each(const Visit& visit) const {
    if (columns == 1 || (rows > 1 && row_stride == 1)) {
      for (int64_t column = 0; column < columns; ++column) {
        for (int64_t row = 0; row < rows; ++row) visit(row, column);
      }
    } else {
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; column < columns; ++column) visit(row, column);
      }
    }
  }
};

template <class T>
Matrix<T> matrix(T* data, int rows, int columns, int pitch, const char* form = "N") {
  if (is(form, 'N')) return {data, rows, columns, 1, pitch};
  return {data, rows, columns, pitch, 1};
}

// LAPACK's increments are positive.
template <class T>
Matrix<T> column(T* data, int rows, int increment) {
  return {data, rows, 1, increment, 0};
}

// A dense matrix in scratch memory, whose elements lie in the same order as the model's.
template <class T>
struct Temporary : Scratch, Matrix<T> {
  explicit Temporary(const Matrix<T>& model)
      : Scratch(model.rows * model.columns * int64_t{sizeof(T)}),
        Matrix<T>(model.row_stride == 1
                      ? Matrix<T>{as<T>(), model.rows, model.columns, 1, model.rows}
                      : Matrix<T>{as<T>(), model.rows, model.columns, model.columns, 1}) {}

  Temporary(const Matrix<T>& source, T factor) : Temporary(source) {
    const Matrix<T> own = *this;
    source.for_each([=](int64_t r, int64_t c) { own(r, c) = factor * source(r, c); });
  }
};

// A factor of 0 also clears what is not finite.
template <class T>
void scale(const Matrix<T>& x, T factor) {
  if (factor == 1) return;
  x.for_each([=](int64_t r, int64_t c) { x(r, c) = factor == 0 ? 0 : factor * x(r, c); });
}

// The innermost loop goes along a's columns or along its rows, whichever lie side by side.
template <class T>
void gemm_in_loops(T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta, const Matrix<T>& c) {
  scale(c, beta);
  if (a.row_stride == 1 && c.row_stride == 1) {
    for (int64_t column = 0; column < c.columns; ++column) {
      for (int64_t k = 0; k < a.columns; ++k) {
        const T factor = alpha * b(k, column);
        const T* from = &a(0, k);
        T* to = &c(0, column);
#pragma omp simd
        for (int64_t row = 0; row < c.rows; ++row) to[row] += factor * from[row];
      }
    }
    return;
  }
  c.for_each([&](int64_t row, int64_t column) {
    T sum = 0;
    if (a.column_stride == 1 && b.row_stride == 1) {
      const T* left = &a(row, 0);
      const T* right = &b(0, column);
#pragma omp simd reduction(+ : sum)
      for (int64_t k = 0; k < a.columns; ++k) sum += left[k] * right[k];
    } else {
      for (int64_t k = 0; k < a.columns; ++k) sum += a(row, k) * b(k, column);
    }
    c(row, column) += alpha * sum;
  });
}

// c = alpha * a @ b + beta * c.
template <class T>
void gemm(T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta, const Matrix<T>& c) {
  const int64_t depth = a.columns;
  if (c.rows * c.columns * depth < kSmallProduct) return gemm_in_loops(alpha, a, b, beta, c);
  if (alpha != 1 && a.rows < b.columns) return gemm<T>(1, Temporary(a, alpha), b, beta, c);
  if (alpha != 1) return gemm<T>(1, a, Temporary(b, alpha), beta, c);
  if (beta != 0) scale(c, beta);
  const Product product{c.block(), a.block(), b.block(), c.rows, c.columns, depth};
  multiply(*current, kDTypeOf<T>, product.transposed(), beta != 0);
}

// The kernels for products of few rows cannot add to their output.
template <class T>
void gemv(T alpha, const Matrix<T>& a, const Matrix<T>& x, T beta, const Matrix<T>& y) {
  if (a.rows == 0 || a.columns == 0) return;
  if (a.rows * a.columns < kSmallProduct) return gemm(alpha, a, x, beta, y);
  const Temporary<T> sums(y);
  const Product product{sums.block(), a.block(), x.block(), a.rows, 1, a.columns};
  multiply_batch(*current, kDTypeOf<T>, product.transposed(), {});
  for (int64_t i = 0; i < y.rows; ++i) {
    y(i, 0) = alpha * sums(i, 0) + (beta == 0 ? 0 : beta * y(i, 0));
  }
}

// One triangle of c = alpha * a @ a^T + beta * c.
template <class T>
void syrk(bool upper, T alpha, const Matrix<T>& a, T beta, const Matrix<T>& c) {
  const Temporary<T> whole(c);
  gemm<T>(1, a, a.transposed(), 0, whole);
  for (int64_t j = 0; j < c.columns; ++j) {
    for (int64_t i = upper ? 0 : j; i < (upper ? j + 1 : c.rows); ++i) {
      c(i, j) = alpha * whole(i, j) + (beta == 0 ? 0 : beta * c(i, j));
    }
  }
}

// The operands of trmm and trsm, transposed if need be so that the triangle is on the left of b.
template <class T>
struct Triangular {
  Triangular(const char* side, const char* half, const char* form, const char* diagonal,
             T* triangle, int pitch, const Matrix<T>& other)
      : b(is(side, 'L') ? other : other.transposed()),
        a{triangle, b.rows, b.rows, 1, pitch},
        upper(is(half, 'U')),
        unit_diagonal(is(diagonal, 'U')) {
    if (is(side, 'L') == is(form, 'N')) return;
    a = a.transposed();
    upper = !upper;
  }

  // LAPACK's triangles are as narrow as its panels, so their zeros cost little.
  void multiply(T alpha) const {
    const Temporary<T> dense(a);
    a.for_each([&](int64_t r, int64_t c) {
      const T element = r == c && unit_diagonal ? 1 : a(r, c);
      dense(r, c) = r == c || (r < c) == upper ? element : 0;
    });
    gemm<T>(1, dense, Temporary(b, alpha), 0, b);
  }

  void solve(T alpha) const {
    scale(b, alpha);
    if (a.rows * a.rows * b.columns < kSmallProduct) return substitute();
    const Layout a_layout{{a.rows, a.rows}, {a.row_stride, a.column_stride}};
    const Layout b_layout{{b.rows, b.columns}, {b.row_stride, b.column_stride}};
    const Operand x{b.block().data, kDTypeOf<T>, &b_layout};
    const std::array operands{x, x, Operand{a.block().data, kDTypeOf<T>, &a_layout}};
    run(*current, SolveTriangular{upper, unit_diagonal}, operands);
  }

  void substitute() const {
    for (int64_t step = 0; step < a.rows; ++step) {
      const int64_t row = upper ? a.rows - 1 - step : step;
      for (int64_t j = 0; j < b.columns; ++j) {
        T sum = b(row, j);
        for (int64_t k = upper ? row + 1 : 0; k < (upper ? a.rows : row); ++k) {
          sum -= a(row, k) * b(k, j);
        }
        b(row, j) = unit_diagonal ? sum : sum / a(row, row);
      }
    }
  }

  Matrix<T> b;
  Matrix<T> a;
  bool upper;
  bool unit_diagonal;
};

}  // namespace

BlasMachine::BlasMachine(const Machine& machine) { current = &machine; }
BlasMachine::~BlasMachine() { current = nullptr; }

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier,readability-identifier-naming)
#define DEFINE_BLAS(p, T)                                                                         \
  void p##gemm_(const char* form_a, const char* form_b, const int* m, const int* n, const int* k, \
                const T* alpha, T* a, const int* lda, T* b, const int* ldb, const T* beta, T* c,  \
                const int* ldc) {                                                                 \
    gemm(*alpha, matrix(a, *m, *k, *lda, form_a), matrix(b, *k, *n, *ldb, form_b), *beta,         \
         matrix(c, *m, *n, *ldc));                                                                \
  }                                                                                               \
  void p##gemv_(const char* form, const int* m, const int* n, const T* alpha, T* a,               \
                const int* lda, T* x, const int* incx, const T* beta, T* y, const int* incy) {    \
    const int rows = is(form, 'N') ? *m : *n;                                                     \
    const int columns = is(form, 'N') ? *n : *m;                                                  \
    gemv(*alpha, matrix(a, rows, columns, *lda, form), column(x, columns, *incx), *beta,          \
         column(y, rows, *incy));                                                                 \
  }                                                                                               \
  void p##ger_(const int* m, const int* n, const T* alpha, T* x, const int* incx, T* y,           \
               const int* incy, T* a, const int* lda) {                                           \
    gemm<T>(*alpha, column(x, *m, *incx), column(y, *n, *incy).transposed(), 1,                   \
            matrix(a, *m, *n, *lda));                                                             \
  }                                                                                               \
  void p##syrk_(const char* half, const char* form, const int* n, const int* k, const T* alpha,   \
                T* a, const int* lda, const T* beta, T* c, const int* ldc) {                      \
    syrk(is(half, 'U'), *alpha, matrix(a, *n, *k, *lda, form), *beta, matrix(c, *n, *n, *ldc));   \
  }                                                                                               \
  void p##trmm_(const char* side, const char* half, const char* form, const char* diagonal,       \
                const int* m, const int* n, const T* alpha, T* a, const int* lda, T* b,           \
                const int* ldb) {                                                                 \
    Triangular(side, half, form, diagonal, a, *lda, matrix(b, *m, *n, *ldb)).multiply(*alpha);    \
  }                                                                                               \
  void p##trsm_(const char* side, const char* half, const char* form, const char* diagonal,       \
                const int* m, const int* n, const T* alpha, T* a, const int* lda, T* b,           \
                const int* ldb) {                                                                 \
    Triangular(side, half, form, diagonal, a, *lda, matrix(b, *m, *n, *ldb)).solve(*alpha);       \
  }

extern "C" {

DEFINE_BLAS(s, float)
DEFINE_BLAS(d, double)

// LAPACK's own handler would end the process.
void xerbla_(const char* routine, const int* argument, size_t length) {
  fail(ACL_ERROR_RT_AICORE_EXCEPTION, "LAPACK's {} refuses its argument {}",
       std::string_view(routine, length), *argument);
}

// All that LAPACK needs of Fortran's runtime. It joins two letters.
void _gfortran_concat_string(size_t length, char* out, size_t first_length, const char* first,
                             size_t second_length, const char* second) {
  for (size_t i = 0; i < length; ++i) {
    const bool is_second = i >= first_length && i - first_length < second_length;
    out[i] = i < first_length ? first[i] : is_second ? second[i - first_length] : ' ';
  }
}

}  // extern "C"
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace foothill::cpu
