#include "backend/cuda/blas.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <mutex>
#include <string>
#include <vector>

#include "base/arithmetic.h"
#include "base/error.h"

namespace foothill::cuda {
namespace {

// On an H100 that makes the 32 MiB which NVIDIA recommends.
constexpr int64_t kWorkspacePerMultiprocessor = 256 * kKiB;

// The header overloads this name for C++.
using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                const void*, const void*, cudaDataType, int, long long, const void*,
                                cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                long long, int, cublasComputeType_t, cublasGemmAlgo_t);

struct Functions {
  decltype(&cublasGetStatusName) status_name;
  decltype(&cublasCreate_v2) create;
  decltype(&cublasSetMathMode) set_math_mode;
  decltype(&cublasSetStream_v2) set_stream;
  decltype(&cublasSetWorkspace_v2) set_workspace;
  decltype(static_cast<Gemm>(&cublasGemmStridedBatchedEx)) gemm;
};

// All are null if one is missing.
Functions load() {
  const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  Functions found{};
  if (library != nullptr && find(found.status_name, "cublasGetStatusName") &&
      find(found.create, "cublasCreate_v2") && find(found.set_math_mode, "cublasSetMathMode") &&
      find(found.set_stream, "cublasSetStream_v2") &&
      find(found.set_workspace, "cublasSetWorkspace_v2") &&
      find(found.gemm, "cublasGemmStridedBatchedEx")) {
    return found;
  }
  std::fprintf(
      stderr,
      "foothill: cuBLAS could not be loaded (%s), so matrices are multiplied by slower kernels. "
      "Install it, or add the folder of %s to LD_LIBRARY_PATH.\n",
      dlerror(), file.c_str());
  return {};
}

const Functions& loaded() {
  static const Functions instance = load();
  return instance;
}

void check(const Functions& cublas, cublasStatus_t status, const char* function) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const bool lacks_memory = status == CUBLAS_STATUS_ALLOC_FAILED;
  fail(lacks_memory ? ACL_ERROR_RT_MEMORY_ALLOCATION : ACL_ERROR_RT_DRV_INTERNAL_ERROR,
       "{} gave {}{}", function, cublas.status_name(status),
       lacks_memory ? "; free memory, or use smaller tensors" : "");
}

// A GPU's streams take turns at one handle, which is slow to create and to destroy.
struct SharedHandle {
  std::mutex mutex;
  cublasHandle_t handle = nullptr;
};

SharedHandle& handle_of(const Gpu& gpu) {
  static auto& handles = *new std::vector<SharedHandle>(Gpu::count());
  return handles[gpu.number()];
}

cudaDataType data_type(DType dtype) {
  switch (dtype) {
    case DType::kF16: return CUDA_R_16F;
    case DType::kBF16: return CUDA_R_16BF;
    case DType::kF32: return CUDA_R_32F;
    case DType::kF64: return CUDA_R_64F;
    case DType::kC64: return CUDA_C_32F;
    default: return CUDA_C_64F;
  }
}

// As real or as complex numbers.
template <class T>
alignas(2 * sizeof(T)) constexpr std::array<T, 4> kOneAndZero{1, 0, 0, 0};

template <class T>
cublasStatus_t gemm(const Functions& cublas, cublasHandle_t handle, const BlasProducts& products,
                    cublasComputeType_t sums) {
  const auto& [out, a, b, m, n, k, count] = products;
  return cublas.gemm(handle, a.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                     b.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, k, kOneAndZero<T>.data(),
                     a.data, data_type(a.dtype), a.column_distance, a.matrix_distance, b.data,
                     data_type(b.dtype), b.column_distance, b.matrix_distance, &kOneAndZero<T>[2],
                     out.data, data_type(out.dtype), out.column_distance, out.matrix_distance,
                     count, sums, CUBLAS_GEMM_DEFAULT);
}

}  // namespace

bool has_blas() { return loaded().gemm != nullptr; }

Blas::Blas(const Machine& machine)
    : machine_(machine),
      workspace_size_(machine.gpu.multiprocessors() * kWorkspacePerMultiprocessor),
      workspace_(machine, workspace_size_) {}

void Blas::multiply(const BlasProducts& products) const {
  const Functions& cublas = loaded();
  SharedHandle& shared = handle_of(machine_.gpu);
  const std::lock_guard lock(shared.mutex);
  const bool is_first = shared.handle == nullptr;
  if (is_first) {
    cublasHandle_t created = nullptr;
    check(cublas, cublas.create(&created), "cublasCreate");
    // The default mode has no TF32, but may add partial sums in the output's 16 bits.
    check(cublas, cublas.set_math_mode(created, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
          "cublasSetMathMode");
    shared.handle = created;
  }
  // In this order, since a new stream resets the workspace. Results are repeatable only if no other
  // stream uses that.
  check(cublas, cublas.set_stream(shared.handle, machine_.stream), "cublasSetStream");
  check(cublas, cublas.set_workspace(shared.handle, workspace_.data(), workspace_size_),
        "cublasSetWorkspace");
  const bool is_wide = products.a.dtype == DType::kF64 || products.a.dtype == DType::kC128;
  check(cublas,
        is_wide ? gemm<double>(cublas, shared.handle, products, CUBLAS_COMPUTE_64F)
                : gemm<float>(cublas, shared.handle, products, CUBLAS_COMPUTE_32F),
        "cublasGemmStridedBatchedEx");
  if (is_first) renew_exit_handler();
}

}  // namespace foothill::cuda
