// A stand-in for cuBLAS. It refuses what NVIDIA's manual forbids or leaves undefined, and it rounds
// as badly as the math mode permits.
#include <cublas_v2.h>
#include <atomic>
#include <cstdlib>

#include <algorithm>
#include <complex>
#include <vector>

#include "base/element.h"
#include "machine.h"

namespace emulation {

struct BlasContext {
  cudaStream_t stream = nullptr;
  int device = -1;  // That of its first stream.
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
  std::byte* workspace = nullptr;
  size_t workspace_size = 0;
};

namespace {

std::atomic<bool> has_shut_down = false;

using foothill::BFloat16;
using foothill::Half;

struct Matrices {
  void* data;
  cublasOperation_t operation;
  int64_t leading;
  int64_t stride;

  template <class T>
  T& at(int64_t matrix, int64_t row, int64_t column) const {
    if (operation == CUBLAS_OP_T) std::swap(row, column);
    return static_cast<T*>(data)[matrix * stride + column * leading + row];
  }

  bool is_valid(int rows, int columns, size_t element_size) const {
    return leading >= std::max(operation == CUBLAS_OP_N ? rows : columns, 1) && stride >= 0 &&
           data != nullptr && reinterpret_cast<uintptr_t>(data) % element_size == 0;
  }
};

struct Products {
  Matrices a, b, c;
  int m, n, k, count;
  const void* alpha;
  const void* beta;
};

template <class Sum, class T>
std::vector<Sum> copy_rows(const Matrices& from, int64_t matrix, int rows, int columns) {
  std::vector<Sum> copy;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      copy.push_back(foothill::cast<Sum>(from.at<T>(matrix, row, column)));
    }
  }
  return copy;
}

// The sanitizers have seen these elements copied, and would make this ten times slower.
template <class Sum>
[[gnu::no_sanitize("address", "undefined"), gnu::noinline]] Sum dot(const Sum* a, const Sum* b,
                                                                    int count) {
  Sum sum{};
  for (int i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

template <class In, class Sum, class Out>
void multiply(const Products& products, Sum alpha, Sum beta, cublasMath_t mode) {
  const auto& [a, b, c, m, n, k, count, alpha_address, beta_address] = products;
  Matrices b_turned = b;
  b_turned.operation = b.operation == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
  // The default mode may keep a partial sum in the output's type.
  const int early = mode == CUBLAS_DEFAULT_MATH ? k / 2 : 0;
  for (int matrix = 0; matrix < count; ++matrix) {
    const std::vector<Sum> rows = copy_rows<Sum, In>(a, matrix, m, k);
    const std::vector<Sum> columns = copy_rows<Sum, In>(b_turned, matrix, n, k);
    for (int64_t i = 0; i < m; ++i) {
      for (int64_t j = 0; j < n; ++j) {
        const Sum* row = rows.data() + i * k;
        const Sum* column = columns.data() + j * k;
        Sum sum = dot(row + early, column + early, k - early);
        if (early > 0) sum += foothill::cast<Sum>(foothill::cast<Out>(dot(row, column, early)));
        Out& out = c.at<Out>(matrix, i, j);
        if (alpha != Sum{1}) sum *= alpha;
        if (beta != Sum{}) sum += beta * foothill::cast<Sum>(out);
        out = foothill::cast<Out>(sum);
      }
    }
  }
}

template <class In, class Sum, class Out>
cublasStatus_t enqueue_products(const BlasContext& context, const Products& products) {
  const auto& [a, b, c, m, n, k, count, alpha_address, beta_address] = products;
  if (std::min({m, n, k, count}) < 0 || !a.is_valid(m, k, sizeof(In)) ||
      !b.is_valid(k, n, sizeof(In)) || !c.is_valid(m, n, sizeof(Out)) ||
      (count > 1 && c.stride == 0) || alpha_address == nullptr || beta_address == nullptr) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const Sum alpha = *static_cast<const Sum*>(alpha_address);
  const Sum beta = *static_cast<const Sum*>(beta_address);
  context.stream->timeline->push({[=] {
    if (context.workspace_size > 0) context.workspace[context.workspace_size - 1] = {};
    multiply<In, Sum, Out>(products, alpha, beta, context.mode);
  }});
  return CUBLAS_STATUS_SUCCESS;
}

struct Combination {
  cudaDataType inputs;
  cublasComputeType_t sums;
  cudaDataType output;
  cublasStatus_t (*enqueue)(const BlasContext& context, const Products& products);
};

using C32 = std::complex<float>;
using C64 = std::complex<double>;

constexpr Combination kCombinations[] = {
    {CUDA_R_16F, CUBLAS_COMPUTE_32F, CUDA_R_16F, enqueue_products<Half, float, Half>},
    {CUDA_R_16F, CUBLAS_COMPUTE_32F, CUDA_R_32F, enqueue_products<Half, float, float>},
    {CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_16BF, enqueue_products<BFloat16, float, BFloat16>},
    {CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_32F, enqueue_products<BFloat16, float, float>},
    {CUDA_R_32F, CUBLAS_COMPUTE_32F, CUDA_R_32F, enqueue_products<float, float, float>},
    {CUDA_C_32F, CUBLAS_COMPUTE_32F, CUDA_C_32F, enqueue_products<C32, C32, C32>},
    {CUDA_R_64F, CUBLAS_COMPUTE_64F, CUDA_R_64F, enqueue_products<double, double, double>},
    {CUDA_C_64F, CUBLAS_COMPUTE_64F, CUDA_C_64F, enqueue_products<C64, C64, C64>},
};

}  // namespace
}  // namespace emulation

using namespace emulation;

const char* cublasGetStatusName(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_NOT_INITIALIZED: return "CUBLAS_STATUS_NOT_INITIALIZED";
    case CUBLAS_STATUS_INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "CUBLAS_STATUS_NOT_SUPPORTED";
    default: return "another status";
  }
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  std::atexit([] { has_shut_down = true; });
  *handle = new BlasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  if (handle->device >= 0 && handle->device != stream->device) return CUBLAS_STATUS_INVALID_VALUE;
  *handle = {stream, stream->device, handle->mode};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t size) {
  if (reinterpret_cast<uintptr_t>(workspace) % 256 != 0) return CUBLAS_STATUS_INVALID_VALUE;
  handle->workspace = static_cast<std::byte*>(workspace);
  handle->workspace_size = size;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m,
    int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda,
    long long a_stride, const void* b, cudaDataType b_type, int ldb, long long b_stride,
    const void* beta, void* c, cudaDataType c_type, int ldc, long long c_stride, int count,
    cublasComputeType_t compute_type, cublasGemmAlgo_t /*algorithm*/) {
  if (has_shut_down) std::abort();
  if (handle == nullptr || handle->stream == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  const Products products{{const_cast<void*>(a), a_operation, lda, a_stride},
                          {const_cast<void*>(b), b_operation, ldb, b_stride},
                          {c, CUBLAS_OP_N, ldc, c_stride},
                          m,
                          n,
                          k,
                          count,
                          alpha,
                          beta};
  for (const auto& [inputs, sums, output, enqueue] : kCombinations) {
    if (a_type == inputs && b_type == inputs && compute_type == sums && c_type == output) {
      return enqueue(*handle, products);
    }
  }
  return CUBLAS_STATUS_NOT_SUPPORTED;
}
