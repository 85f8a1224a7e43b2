// Each matrix is copied into column-major scratch, and given to LAPACK.
#include <algorithm>
#include <cmath>
#include <limits>

#include "acl/acl.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/linalg/blas.h"
#include "backend/cpu/primitives/linalg/lapack.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"
#include "base/error.h"

namespace foothill::cpu {
namespace {

using lapack::Real;
using lapack::Routines;

template <class T>
constexpr bool kIsComplex = !std::is_same_v<T, Real<T>>;

template <class T>
constexpr DType kType = !kIsComplex<T>   ? kDTypeOf<Real<T>>
                        : sizeof(T) == 8 ? DType::kC64
                                         : DType::kC128;

// One matrix, vector or number of each operand.
struct Item {
  const Kernels& kernels;
  Operands operands;
  size_t batch_rank;
  const Odometer& position;

  bool has(size_t role) const { return role < operands.size() && operands[role]; }
  int size(size_t role, size_t dim) const {
    const Operand& operand = operands[role];
    return batch_rank + dim < operand.rank() ? static_cast<int>(operand.shape()[batch_rank + dim])
                                             : 1;
  }
  Block block(size_t role) const {
    const Operand& operand = operands[role];
    const auto stride = [&](size_t dim) { return dim < operand.rank() ? operand.stride(dim) : 1; };
    return {operand.at(position.offset(role)), operand.dtype, stride(batch_rank),
            stride(batch_rank + 1)};
  }
  BlockShape shape(size_t role) const { return {size(role, 0), size(role, 1)}; }

  void load(const Block& target, size_t role) const { copy(target, block(role), shape(role)); }
  void store(size_t role, const Block& source) const { copy(block(role), source, shape(role)); }

  void copy(const Block& target, const Block& source, BlockShape whole) const {
    if (whole.rows == 0 || whole.columns == 0) return;
    if (target.row_stride != 1) return copy_block(kernels, target, source, whole);
    copy_block(kernels, target.transposed(), source.transposed(), {whole.columns, whole.rows});
  }
};

template <class T>
struct Matrix {
  explicit Matrix(int row_count, int column_count = 1)
      : rows(row_count),
        columns(column_count),
        pitch(columns > 1 && rows > 64 ? static_cast<int>(padded_pitch(rows, kType<T>))
                                       : std::max(rows, 1)),
        memory(int64_t{pitch} * std::max(columns, 1) * int64_t{sizeof(T)}) {}

  Matrix(const Item& item, size_t role) : Matrix(item.size(role, 0), item.size(role, 1)) {
    item.load(block(), role);
  }

  T* data() const { return memory.as<T>(); }
  T* column(int64_t j) const { return data() + j * pitch; }
  Block block() const { return {memory.data(), kType<T>, 1, pitch}; }

  void fill(T value) const { std::fill(column(0), column(columns), value); }
  void spoil() const { fill(std::numeric_limits<Real<T>>::quiet_NaN()); }

  bool is_finite() const {
    bool all = true;
    for (int j = 0; j < columns; ++j) {
      for (const T x : std::span(column(j), rows)) all &= std::isfinite(x);
    }
    return all;
  }

  int rows;
  int columns;
  int pitch;
  Scratch memory;
};

// Calls a routine to ask for the size of its workspace, and then with one.
template <class T, class Routine>
void with_workspace(const Routine& routine) {
  T wanted = 0;
  int size = -1;
  routine(&wanted, &size);
  // The size comes as a float, which may have rounded it down.
  size = static_cast<int>(static_cast<double>(std::real(wanted)) * (1 + 0x1p-22)) + 1;
  const Scratch work(size * int64_t{sizeof(T)});
  routine(work.as<T>(), &size);
}

// The LU factors of a square matrix, with partial pivoting.
template <class T>
struct Lu {
  Lu(const Item& item, size_t role) : a(item, role), memory((a.rows + 1) * int64_t{sizeof(int)}) {
    Routines<T>::getrf(&a.rows, &a.rows, a.data(), &a.pitch, pivots(), &zero_pivot);
  }

  int* pivots() const { return memory.as<int>(); }

  Matrix<T> a;
  Scratch memory;
  int zero_pivot = 0;  // Counted from 1.
};

template <class T>
void factorize(const Inverse& /*inverse*/, const Item& item) {
  const Lu<T> lu(item, Inverse::kSource);
  const int n = lu.a.rows;
  const Matrix<T> x(n, n);
  if (lu.zero_pivot != 0) {
    x.spoil();
  } else {
    x.fill(0);
    for (int j = 0; j < n; ++j) x.column(j)[j] = 1;
    int info = 0;
    Routines<T>::getrs("N", &n, &n, lu.a.data(), &lu.a.pitch, lu.pivots(), x.data(), &x.pitch,
                       &info, 1);
  }
  item.store(Inverse::kOut, x.block());
}

template <class T>
void factorize(const LogDeterminant& /*determinant*/, const Item& item) {
  const Lu<T> lu(item, LogDeterminant::kSource);
  T sign = 1;
  double log = 0;
  for (int j = 0; j < lu.a.rows; ++j) {
    const T pivot = lu.a.column(j)[j];
    const Real<T> size = std::abs(pivot);
    sign *= size == 0 ? T(0) : std::isinf(size) ? T(std::real(pivot) > 0 ? 1 : -1) : pivot / size;
    if (lu.pivots()[j] != j + 1) sign = -sign;
    log += std::log(static_cast<double>(size));
  }
  item.store(LogDeterminant::kLog, dense_block(&log));
  item.store(LogDeterminant::kSign, {reinterpret_cast<std::byte*>(&sign), kType<T>, 1, 1});
}

template <class T>
void factorize(const Cholesky& /*cholesky*/, const Item& item) {
  const Matrix<T> a(item, Cholesky::kSource);
  int info = 0;
  Routines<T>::potrf("L", &a.rows, a.data(), &a.pitch, &info, 1);
  for (int j = 0; j < a.columns; ++j) std::fill_n(a.column(j), j, T(0));
  if (info != 0) a.spoil();
  item.store(Cholesky::kOut, a.block());
}

template <class T>
void factorize(const Qr& /*qr*/, const Item& item) {
  const int m = item.size(Qr::kSource, 0);
  const int n = item.size(Qr::kSource, 1);
  const int k = std::min(m, n);
  const int q_columns = item.has(Qr::kQ) ? item.size(Qr::kQ, 1) : 0;
  const Matrix<T> a(m, std::max(n, q_columns));
  const Matrix<T> tau(k);
  item.load(a.block(), Qr::kSource);
  int info = 0;
  with_workspace<T>([&](T* work, const int* size) {
    Routines<T>::geqrf(&m, &n, a.data(), &a.pitch, tau.data(), work, size, &info);
  });

  const Matrix<T> r(item.size(Qr::kR, 0), n);
  r.fill(0);
  for (int j = 0; j < n; ++j) std::copy_n(a.column(j), std::min(j + 1, r.rows), r.column(j));
  item.store(Qr::kR, r.block());
  if (q_columns == 0) return;
  with_workspace<T>([&](T* work, const int* size) {
    Routines<T>::orgqr(&m, &q_columns, &k, a.data(), &a.pitch, tau.data(), work, size, &info);
  });
  item.store(Qr::kQ, a.block());
}

template <class T>
void decompose(lapack::Gesdd<T>& gesdd, const Item& item) {
  const Matrix<T> a(item, Svd::kSource);
  const bool has_vectors = item.has(Svd::kU);
  const Matrix<T> values(std::min(a.rows, a.columns));
  const Matrix<T> u(has_vectors ? a.rows : 0, has_vectors ? item.size(Svd::kU, 1) : 0);
  const Matrix<T> vt(has_vectors ? item.size(Svd::kV, 1) : 0, has_vectors ? a.columns : 0);
  if (a.is_finite()) {
    const bool is_full = u.columns == a.rows && vt.rows == a.columns;
    const char* job = !has_vectors ? "N" : is_full ? "A" : "S";
    const Scratch integers(int64_t{values.rows} * 8 * int64_t{sizeof(int)});
    int info = 0;
    with_workspace<T>([&](T* work, const int* size) {
      gesdd(job, &a.rows, &a.columns, a.data(), &a.pitch, values.data(), u.data(), &u.pitch,
            vt.data(), &vt.pitch, work, size, integers.as<int>(), &info, 1);
    });
    if (info != 0) fail(ACL_ERROR_RT_AICORE_EXCEPTION, "the singular values did not converge");
  } else {
    for (const Matrix<T>* each : {&values, &u, &vt}) each->spoil();
  }
  item.store(Svd::kValues, values.block());
  if (!has_vectors) return;
  item.store(Svd::kU, u.block());
  item.store(Svd::kV, vt.block().transposed());
}

template <class T>
void factorize(const Svd& /*svd*/, const Item& item) {
  if constexpr (std::is_same_v<T, float>) decompose<T>(lapack::sgesdd_, item);
  if constexpr (std::is_same_v<T, double>) decompose<T>(lapack::dgesdd_, item);
}

template <class Kind>
Outcome for_each_matrix(const Machine& machine, const Kind& kind, Operands operands) {
  const Operand& source = operands[Kind::kSource];
  const size_t rank = source.rank() - 2;
  SmallVector<const Dims*, kMaxLoopOperands> strides;
  for (const Operand& each : operands) strides.push_back(each ? each.strides() : source.strides());
  const Dims batch = source.layout->dimensions(0, rank).shape;
  const Axes axes = axes_of(batch, {strides.data(), strides.size()});
  const auto do_range = [&](const Machine& own, int64_t begin, int64_t end) {
    const BlasMachine blas(own);
    Odometer position(axes, begin);
    for (int64_t i = begin; i < end; ++i, position.advance()) {
      const Item item{machine.kernels, operands, rank, position};
      switch (computed(source.dtype)) {
        case DType::kF32: factorize<float>(kind, item); break;
        case DType::kF64: factorize<double>(kind, item); break;
        case DType::kC64: factorize<std::complex<float>>(kind, item); break;
        default: factorize<std::complex<double>>(kind, item);
      }
    }
  };
  const int64_t count = element_count(batch);
  if (count == 1) {
    do_range(machine, 0, 1);
  } else {
    const int64_t elements = source.shape()[rank] * source.shape()[rank + 1];
    machine.pool.parallel_for(
        count, grain_for(16 * (elements + 16)),
        [&](int64_t begin, int64_t end) { do_range(machine.alone(), begin, end); });
  }
  return Outcome::kDone;
}

}  // namespace

Outcome run(const Machine& machine, const Svd& svd, Operands operands) {
  return for_each_matrix(machine, svd, operands);
}

Outcome run(const Machine& machine, const Qr& qr, Operands operands) {
  return for_each_matrix(machine, qr, operands);
}

Outcome run(const Machine& machine, const Cholesky& cholesky, Operands operands) {
  return for_each_matrix(machine, cholesky, operands);
}

Outcome run(const Machine& machine, const Inverse& inverse, Operands operands) {
  return for_each_matrix(machine, inverse, operands);
}

Outcome run(const Machine& machine, const LogDeterminant& determinant, Operands operands) {
  return for_each_matrix(machine, determinant, operands);
}

}  // namespace foothill::cpu
