// CUDA's runtime has no calls for this, but finds the driver's. So the driver is not linked.
#include "backend/cuda/virtual_memory.h"

#include <cuda.h>

#include <vector>

#include "backend/cuda/status.h"
#include "base/error.h"

namespace foothill::cuda {
namespace {

struct Driver {
  decltype(&cuGetErrorName) error_name;
  decltype(&cuMemAddressReserve) reserve;
  decltype(&cuMemAddressFree) unreserve;
  decltype(&cuMemCreate) create;
  decltype(&cuMemRelease) release;
  decltype(&cuMemMap) map;
  decltype(&cuMemUnmap) unmap;
  decltype(&cuMemSetAccess) set_access;
};

template <class Function>
bool find(Function& function, const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  disregard(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr));
#else
  disregard(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr));
#endif
  function = reinterpret_cast<Function>(address);
  return address != nullptr;
}

CUdeviceptr as_number(const std::byte* address) { return reinterpret_cast<CUdeviceptr>(address); }

class DriverMemory final : public VirtualMemory {
 public:
  DriverMemory(const Driver& driver, std::function<const Gpu&(int)> gpu_of)
      : driver_(driver), gpu_of_(std::move(gpu_of)) {}

  std::byte* reserve(int64_t size) override {
    const Use use(Use::any_gpu());
    CUdeviceptr start = 0;
    if (driver_.reserve(&start, size, kMappingGranularity, 0, 0) != CUDA_SUCCESS) return nullptr;
    return reinterpret_cast<std::byte*>(start);  // NOLINT(performance-no-int-to-ptr)
  }

  void unreserve(std::byte* addresses, int64_t size) override {
    if (const Use use{Use::any_gpu(), std::nothrow}) driver_.unreserve(as_number(addresses), size);
  }

  std::optional<PhysicalMemory> create(int64_t size, int device) override {
    const Use use(gpu_of_(device).number());
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = location_of(gpu_of_(device).number());
    CUmemGenericAllocationHandle handle = 0;
    const CUresult status = driver_.create(&handle, size, &properties, 0);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return std::nullopt;
    check(status, "cuMemCreate");
    return PhysicalMemory{handle, size, device};
  }

  void destroy(const PhysicalMemory& memory) override {
    if (const Use use{gpu_of_(memory.device).number(), std::nothrow}) driver_.release(memory.token);
  }

  // Peer access does not cover such memory, so each GPU that can reach it is named here.
  void map(std::byte* address, const PhysicalMemory& memory) override {
    const int owner = gpu_of_(memory.device).number();
    const Use use(owner);
    std::vector<CUmemAccessDesc> users;
    for (int number = 0; number < Gpu::count(); ++number) {
      if (!Gpu::numbered(number).can_access(owner)) continue;
      users.push_back({location_of(number), CU_MEM_ACCESS_FLAGS_PROT_READWRITE});
    }
    check(driver_.map(as_number(address), memory.size, 0, memory.token, 0), "cuMemMap");
    const CUresult status =
        driver_.set_access(as_number(address), memory.size, users.data(), users.size());
    if (status != CUDA_SUCCESS) driver_.unmap(as_number(address), memory.size);
    check(status, "cuMemSetAccess");
  }

  void unmap(std::byte* address, const PhysicalMemory& memory) override {
    if (const Use use{gpu_of_(memory.device).number(), std::nothrow}) {
      check(driver_.unmap(as_number(address), memory.size), "cuMemUnmap");
    }
  }

  void share(std::byte* /*address*/, const PhysicalMemory& /*memory*/,
             const SharedPages& /*pages*/) override {
    refuse_sharing();
  }

 private:
  static CUmemLocation location_of(int gpu) {
    CUmemLocation location{};
    location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = gpu;
    return location;
  }

  void check(CUresult status, const char* function) const {
    if (status == CUDA_SUCCESS) return;
    const char* name = nullptr;
    driver_.error_name(status, &name);
    fail(status == CUDA_ERROR_OUT_OF_MEMORY ? ACL_ERROR_RT_MEMORY_ALLOCATION
                                            : ACL_ERROR_RT_DRV_INTERNAL_ERROR,
         "{} gave {}", function, name != nullptr ? name : "an unknown status");
  }

  Driver driver_;
  std::function<const Gpu&(int)> gpu_of_;
};

}  // namespace

std::unique_ptr<VirtualMemory> make_virtual_memory(std::function<const Gpu&(int device)> gpu_of) {
  const Use use(Use::any_gpu());
  Driver driver{};
  if (find(driver.error_name, "cuGetErrorName") && find(driver.reserve, "cuMemAddressReserve") &&
      find(driver.unreserve, "cuMemAddressFree") && find(driver.create, "cuMemCreate") &&
      find(driver.release, "cuMemRelease") && find(driver.map, "cuMemMap") &&
      find(driver.unmap, "cuMemUnmap") && find(driver.set_access, "cuMemSetAccess")) {
    return std::make_unique<DriverMemory>(driver, std::move(gpu_of));
  }
  return nullptr;
}

}  // namespace foothill::cuda
