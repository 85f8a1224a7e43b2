// The plug-in's back end, and its one entry point.
#include <mutex>

#include "backend/cuda/cuda_queue.h"
#include "backend/cuda/status.h"
#include "backend/cuda/transfers.h"
#include "backend/cuda/virtual_memory.h"

namespace foothill::cuda {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Settings& settings, Backend& host)
      : devices_(settings.devices(Gpu::count())), host_(host) {
    if (!devices_.visible.empty()) Use::prefer(gpu_of(0).number());
  }

  const DeviceList& devices() override { return devices_; }
  bool can_access_peer(int device, int peer) override {
    return gpu_of(device).can_access(gpu_of(peer).number());
  }
  std::string describe(int device) override {
    return gpu_of(device).name() + " (GPU " + std::to_string(gpu_of(device).number()) + ")";
  }

  std::unique_ptr<Queue> make_queue(int device) override {
    return make_cuda_queue(gpu_of(device), host_);
  }

  int64_t capacity(int device) override {
    return device == Allocation::kHost ? host_.capacity(device) : gpu_of(device).memory();
  }

  int64_t available(int device) override {
    const Use use(gpu_of(device).number());
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return static_cast<int64_t>(free);
  }

  std::byte* allocate(int64_t size, int device) override {
    const bool pinned = device == Allocation::kHost;
    const Use use(number_for(device));
    void* data = nullptr;
    const cudaError_t status =
        pinned ? cudaHostAlloc(&data, size, cudaHostAllocPortable | cudaHostAllocMapped)
               : cudaMalloc(&data, size);
    const bool lacking =
        gave(cudaErrorMemoryAllocation, status, pinned ? "cudaHostAlloc" : "cudaMalloc");
    return lacking ? nullptr : static_cast<std::byte*>(data);
  }

  // CUDA's plain allocations cannot keep their addresses without their memory.
  int64_t retire(const Allocation& allocation) override { return allocation.size; }

  void release(const Allocation& allocation) override {
    const Use use(number_for(allocation.device), std::nothrow);
    if (!use) return;
    allocation.device == Allocation::kHost ? check(cudaFreeHost(allocation.data), "cudaFreeHost")
                                           : check(cudaFree(allocation.data), "cudaFree");
  }

  VirtualMemory* virtual_memory() override {
    std::call_once(has_looked_, [&] {
      virtual_memory_ = make_virtual_memory([this](int device) -> auto& { return gpu_of(device); });
    });
    return virtual_memory_.get();
  }

  void share(const Allocation& /*allocation*/, const SharedPages& /*pages*/) override {
    refuse_sharing();
  }

  void pin(std::byte* start, int64_t size) override {
    const Use use(Use::any_gpu());
    check(cudaHostRegister(start, size, cudaHostRegisterPortable | cudaHostRegisterMapped),
          "cudaHostRegister");
  }
  void unpin(std::byte* start) override {
    if (const Use use{Use::any_gpu(), std::nothrow}) {
      check(cudaHostUnregister(start), "cudaHostUnregister");
    }
  }

  void copy(const Transfer& transfer) override {
    const std::optional<int> gpu = Gpu::holding(transfer.target);
    if (!execute_now(gpu ? gpu : Gpu::holding(transfer.source), transfer)) host_.copy(transfer);
  }

  void fill(const Fill& fill) override {
    if (!execute_now(Gpu::holding(fill.target), fill)) host_.fill(fill);
  }

 private:
  // More devices than GPUs share them in turn.
  const Gpu& gpu_of(int device) const {
    return Gpu::numbered(devices_.visible[device] % Gpu::count());
  }

  int number_for(int device) const {
    return device == Allocation::kHost ? Use::any_gpu() : gpu_of(device).number();
  }

  // On a stream that waits for no other. Returns false if no GPU is concerned.
  template <class Work>
  bool execute_now(std::optional<int> gpu, const Work& work) {
    require_mapped(work);
    if (!gpu) return false;
    const Use use(*gpu);
    const Machine machine{Gpu::numbered(*gpu), cudaStreamPerThread};
    execute(machine, host_, work);
    synchronize(machine);
    return true;
  }

  DeviceList devices_;
  Backend& host_;
  std::once_flag has_looked_;
  std::unique_ptr<VirtualMemory> virtual_memory_;
};

}  // namespace
}  // namespace foothill::cuda

extern "C" [[gnu::visibility("default")]] foothill::OpenBackend foothill_open_backend;

foothill::Backend* foothill_open_backend(const foothill::Settings& settings,
                                         foothill::Backend& host) {
  return new foothill::cuda::CudaBackend(settings, host);
}
