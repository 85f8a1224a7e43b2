// Factorisations of batches of matrices, and the Fourier transform. The work is done in the type
// that the source's dtype is computed in.
#pragma once

#include "plan/primitives/facts.h"

namespace foothill {

// LAPACK counts in 32 bits, and its workspace has several times a matrix's elements.
inline constexpr int64_t kMaxFactorElements = int64_t{1} << 28;

// A real source [..., M, N] = u @ diag(values) @ v^T. `values` is [..., K] with K = min(M, N),
// which is not 0. u and v are both present or both absent, and either both have K columns or both
// are square. A matrix that is not finite gives NaN everywhere.
struct Svd {
  static constexpr const char* kName = "Svd";
  enum Role : uint8_t { kValues, kSource, kU, kV };
  static constexpr std::array kAccess{kWritten, kWhole, kWritten, kWritten};

  double cost(const Step& step) const;
};

// source [..., M, N] = q @ r, by Householder reflections. r has M rows or min(M, N). q is optional.
struct Qr {
  static constexpr const char* kName = "Qr";
  enum Role : uint8_t { kR, kSource, kQ };
  static constexpr std::array kAccess{kWritten, kWhole, kWritten};

  double cost(const Step& step) const;
};

// source = out @ out^H with a lower triangular `out`, from source's lower triangle. A matrix that
// is not positive definite gives NaN everywhere.
struct Cholesky {
  static constexpr const char* kName = "Cholesky";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};

  double cost(const Step& step) const;
};

// A matrix with a pivot of 0 gives NaN everywhere.
struct Inverse {
  static constexpr const char* kName = "Inverse";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};

  double cost(const Step& step) const;
};

// Each matrix's determinant is sign * exp(log). The outputs have the batch's shape.
struct LogDeterminant {
  static constexpr const char* kName = "LogDeterminant";
  enum Role : uint8_t { kLog, kSource, kSign };
  static constexpr std::array kAccess{kWritten, kWhole, kWritten};

  double cost(const Step& step) const;
};

// out [..., R, B] gets the first B bins of each row's discrete Fourier transform, times `scale`.
// The rows of source [..., R, N] are multiplied by the optional window [N], and padded with zeros
// to `length`. out is complex. The work is done in f64.
struct Fft {
  static constexpr const char* kName = "Fft";
  enum Role : uint8_t { kOut, kSource, kWindow };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  int64_t length;
  double scale;

  double cost(const Step& step) const;
};

}  // namespace foothill
