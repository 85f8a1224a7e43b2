#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "machine.h"

namespace emulation {
namespace {

thread_local int current = -1;
std::atomic<bool> has_shut_down = false;

void require(bool holds, const char* failure) {
  if (holds) return;
  std::fprintf(stderr, "emulated CUDA was called %s\n", failure);
  std::abort();
}

void shut_down() {
  has_shut_down = true;
  lose_pinned_memory();
}

bool exists(int device) { return device >= 0 && device < kGpus; }

}  // namespace

int current_device() {
  require(!has_shut_down, "after it had shut down");
  require(current >= 0, "by a thread that had chosen no GPU");
  return current;
}

}  // namespace emulation

using namespace emulation;

const char* cudaGetErrorName(cudaError_t status) {
  switch (status) {
    case cudaErrorInvalidValue: return "cudaErrorInvalidValue";
    case cudaErrorInvalidConfiguration: return "cudaErrorInvalidConfiguration";
    case cudaErrorInvalidDevice: return "cudaErrorInvalidDevice";
    case cudaErrorInvalidResourceHandle: return "cudaErrorInvalidResourceHandle";
    case cudaErrorNoDevice: return "cudaErrorNoDevice";
    default: return "another status";
  }
}

const char* cudaGetErrorString(cudaError_t /*status*/) { return "emulated"; }

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = 12000;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  *count = visible != nullptr && *visible == '\0' ? 0 : kGpus;
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {"Host emulation", kMemoryBytes, kMaxSharedBytes, kMultiprocessors, {kMaxBlocks}};
  return exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaSetDevice(int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  [[maybe_unused]] static const int registered = std::atexit(shut_down);
  current = device;
  current_device();
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = device != peer && std::max(device, peer) < kGpus - 1 ? 1 : 0;
  return exists(device) && exists(peer) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  static std::array<std::array<std::atomic<bool>, kGpus>, kGpus> enabled;
  int can = 0;
  if (cudaDeviceCanAccessPeer(&can, current, peer) != cudaSuccess || can == 0) {
    return cudaErrorInvalidDevice;
  }
  return enabled[current][peer].exchange(true) ? cudaErrorPeerAccessAlreadyEnabled : cudaSuccess;
}
