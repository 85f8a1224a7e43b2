#include "backend/cuda/gpu.h"

#include <deque>

#include "aclnn/acl_meta.h"
#include "backend/cuda/status.h"
#include "base/error.h"

namespace foothill::cuda {
namespace {

// Between synchronisations, idle scratch may hold on to this fraction of a GPU's memory.
constexpr int64_t kKeptScratchDivisor = 16;

constexpr std::chrono::seconds kAnchorLifetime{8};

std::deque<Gpu> find_gpus() {
  int driver_version = 0;
  check(cudaDriverGetVersion(&driver_version), "cudaDriverGetVersion");
  if (driver_version == 0) {
    fail(ACL_ERROR_RT_NO_DEVICE,
         "no NVIDIA driver (libcuda.so.1) is installed, and FOOTHILL_DEVICE=cuda needs one");
  }
  int count = 0;
  check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  if (count == 0) check(cudaErrorNoDevice, "cudaGetDeviceCount");
  std::deque<Gpu> gpus;
  for (int number = 0; number < count; ++number) gpus.emplace_back(number);
  return gpus;
}

const std::deque<Gpu>& gpus() {
  static const auto& instance = *new std::deque<Gpu>(find_gpus());
  return instance;
}

cudaPointerAttributes attributes_of(const std::byte* address) {
  const Use use(Use::any_gpu());
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
  return attributes;
}

}  // namespace

Gpu::Gpu(int number) : number_(number) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, number), "cudaGetDeviceProperties");
  name_ = properties.name;
  memory_ = static_cast<int64_t>(properties.totalGlobalMem);
  multiprocessors_ = properties.multiProcessorCount;
  max_shared_bytes_ = static_cast<int64_t>(properties.sharedMemPerBlockOptin);
  max_blocks_ = properties.maxGridSize[0];
}

int Gpu::count() { return static_cast<int>(gpus().size()); }

const Gpu& Gpu::numbered(int number) { return gpus()[number]; }

std::optional<int> Gpu::holding(const std::byte* address) {
  const cudaPointerAttributes attributes = attributes_of(address);
  const bool on_host =
      attributes.type == cudaMemoryTypeUnregistered || attributes.type == cudaMemoryTypeHost;
  return on_host ? std::nullopt : std::optional(attributes.device);
}

bool Gpu::knows(const std::byte* address) {
  return attributes_of(address).type != cudaMemoryTypeUnregistered;
}

bool Gpu::can_access(int peer) const {
  if (peer == number_) return true;
  const Use use(Use::any_gpu());
  int can = 0;
  check(cudaDeviceCanAccessPeer(&can, number_, peer), "cudaDeviceCanAccessPeer");
  return can != 0;
}

void Gpu::require_reachable(const char* argument, const std::byte* address) const {
  const Use use(number_);
  const cudaPointerAttributes attributes = attributes_of(address);
  if (attributes.type == cudaMemoryTypeUnregistered) {
    fail(ACLNN_ERR_PARAM_INVALID,
         "{} has its data at {}, which is ordinary host memory or was freed; a GPU needs memory "
         "from aclrtMalloc",
         argument, static_cast<const void*>(address));
  }
  if (attributes.type != cudaMemoryTypeDevice || attributes.device == number_) return;
  if (!can_access(attributes.device)) {
    fail(ACLNN_ERR_PARAM_INVALID,
         "{} has its data on GPU {}, which the stream's GPU {} cannot reach; copy it over first",
         argument, attributes.device, number_);
  }
  gave(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(attributes.device, 0),
       "cudaDeviceEnablePeerAccess");
}

// A pool of our own leaves the settings of the program's default pool alone.
cudaMemPool_t Gpu::scratch_pool() const {
  const std::lock_guard lock(pool_mutex_);
  if (pool_ != nullptr) return pool_;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = number_;
  check(cudaMemPoolCreate(&pool_, &properties), "cudaMemPoolCreate");
  auto kept = static_cast<uint64_t>(memory_ / kKeptScratchDivisor);
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept),
        "cudaMemPoolSetAttribute");
  return pool_;
}

// CUDA gives only the time between two events, as a float. So the other event is a recent one.
Clock::time_point Gpu::time_of(cudaEvent_t event) const {
  const std::lock_guard lock(anchor_mutex_);
  if (anchor_ == nullptr || Clock::now() - anchor_time_ > kAnchorLifetime) {
    if (anchor_ == nullptr) check(cudaEventCreate(&anchor_), "cudaEventCreate");
    check(cudaEventRecord(anchor_, cudaStreamPerThread), "cudaEventRecord");
    check(cudaEventSynchronize(anchor_), "cudaEventSynchronize");
    anchor_time_ = Clock::now();
  }
  float elapsed = 0;
  check(cudaEventElapsedTime(&elapsed, anchor_, event), "cudaEventElapsedTime");
  const std::chrono::duration<double, std::milli> since_anchor(elapsed);
  return anchor_time_ + std::chrono::duration_cast<Clock::duration>(since_anchor);
}

}  // namespace foothill::cuda
