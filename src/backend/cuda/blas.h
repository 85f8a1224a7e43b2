// cuBLAS. It is loaded when it is first needed, so that all else works where it is missing.
#pragma once

#include <cstdint>

#include "backend/cuda/machine.h"
#include "base/dtype.h"

namespace foothill::cuda {

// Column-major matrices, or their transposes. The distances count elements.
struct BlasMatrices {
  std::byte* data;
  DType dtype;
  bool is_transposed;
  int column_distance;
  int64_t matrix_distance;
};

// out [m, n] = a [m, k] @ b [k, n], `count` times. a and b have one float or complex type. out has
// that type or the one that it is computed in, and is not transposed.
struct BlasProducts {
  BlasMatrices out;
  BlasMatrices a;
  BlasMatrices b;
  int m;
  int n;
  int k;
  int count;
};

// The first call that finds it missing prints a notice.
bool has_blas();

// Queues products on the machine's stream. It needs has_blas().
class Blas {
 public:
  explicit Blas(const Machine& machine);

  void multiply(const BlasProducts& products) const;

 private:
  const Machine& machine_;
  int64_t workspace_size_;
  Scratch workspace_;
};

}  // namespace foothill::cuda
