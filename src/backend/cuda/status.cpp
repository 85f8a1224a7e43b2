#include "backend/cuda/status.h"

#include "base/error.h"

namespace foothill::cuda {
namespace {

struct Diagnosis {
  aclError status;
  const char* advice;
};

Diagnosis diagnose(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return {ACL_ERROR_RT_MEMORY_ALLOCATION, "; free memory, or use smaller tensors"};
    case cudaErrorNoDevice:
      return {ACL_ERROR_RT_NO_DEVICE,
              "; FOOTHILL_DEVICE=cuda needs an NVIDIA GPU that CUDA_VISIBLE_DEVICES does not hide"};
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorUnsupportedPtxVersion:
      return {ACL_ERROR_RT_NO_DEVICE,
              "; update the NVIDIA driver, or build Foothill with an older CUDA toolkit"};
    case cudaErrorNoKernelImageForDevice:
      return {ACL_ERROR_RT_NO_DEVICE,
              "; build Foothill with this GPU among CMAKE_CUDA_ARCHITECTURES"};
    case cudaErrorDevicesUnavailable:
      return {ACL_ERROR_RT_NO_DEVICE, "; another process has the GPU to itself"};
    case cudaErrorInitializationError:
      return {ACL_ERROR_RT_DRV_INTERNAL_ERROR,
              "; if this process was forked after it used CUDA, start it anew instead"};
    case cudaErrorCudartUnloading:
      return {ACL_ERROR_RT_DRV_INTERNAL_ERROR, "; do this before the program starts to exit"};
    case cudaErrorInvalidDevice: return {ACL_ERROR_RT_INVALID_DEVICEID, ""};
    case cudaErrorInvalidValue:
    case cudaErrorInvalidResourceHandle: return {ACL_ERROR_RT_PARAM_INVALID, ""};
    default: return {ACL_ERROR_RT_DRV_INTERNAL_ERROR, ""};
  }
}

}  // namespace

void check(cudaError_t status, const char* function) {
  if (status == cudaSuccess) return;
  disregard(status);
  refuse(status, function);
}

void refuse(cudaError_t status, const char* function) {
  const Diagnosis diagnosis = diagnose(status);
  fail(diagnosis.status, "{} gave {} ({}){}", function, cudaGetErrorName(status),
       cudaGetErrorString(status), diagnosis.advice);
}

bool gave(cudaError_t expected, cudaError_t status, const char* function) {
  if (status == expected) {
    disregard(status);
  } else {
    check(status, function);
  }
  return status == expected;
}

// CUDA also keeps the status, and CUB would take it for that of its own next launch.
void disregard(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
}

void refuse_sharing() {
  fail(ACL_ERROR_FEATURE_UNSUPPORTED,
       "Foothill cannot share a GPU's memory between processes; send a copy on the CPU, or set "
       "FOOTHILL_DEVICE to cpu");
}

}  // namespace foothill::cuda
