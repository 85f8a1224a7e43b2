// Physical memory is a file in memory. As on a GPU, a mapping cannot be used until access is
// granted.
#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <string_view>

#include "machine.h"

using namespace emulation;

namespace {

constexpr size_t kGranularity = 2 << 20;
constexpr int kAddressesOnly = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Physical {
  int file;
  size_t size;
  int device;
};

// NOLINTBEGIN(performance-no-int-to-ptr)
void* as_pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }
Physical* as_physical(CUmemGenericAllocationHandle handle) {
  return reinterpret_cast<Physical*>(handle);
}
// NOLINTEND(performance-no-int-to-ptr)

CUresult result_of(bool succeeded) { return succeeded ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

}  // namespace

CUresult cuGetErrorName(CUresult /*status*/, const char** name) {
  *name = "an emulated status";
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* start, size_t size, size_t alignment,
                             CUdeviceptr /*wanted*/, unsigned long long /*flags*/) {
  current_device();
  if (size % kGranularity != 0) return CUDA_ERROR_INVALID_VALUE;
  void* room = mmap(nullptr, size + alignment, PROT_NONE, kAddressesOnly, -1, 0);
  if (room == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  const size_t before = -reinterpret_cast<size_t>(room) % alignment;
  *start = reinterpret_cast<CUdeviceptr>(room) + before;
  if (before > 0) munmap(room, before);
  munmap(as_pointer(*start + size), alignment - before);
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr start, size_t size) {
  current_device();
  return result_of(munmap(as_pointer(start), size) == 0);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size,
                     const CUmemAllocationProp* properties, unsigned long long /*flags*/) {
  current_device();
  if (size % kGranularity != 0) return CUDA_ERROR_INVALID_VALUE;
  if (!claim_memory(properties->location.id, size)) return CUDA_ERROR_OUT_OF_MEMORY;
  const int file = memfd_create("emulated", MFD_CLOEXEC);
  *handle = reinterpret_cast<CUmemGenericAllocationHandle>(
      new Physical{file, size, properties->location.id});
  return result_of(ftruncate(file, static_cast<off_t>(size)) == 0);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  current_device();
  const std::unique_ptr<Physical> memory(as_physical(handle));
  return_memory(memory->device, memory->size);
  return result_of(close(memory->file) == 0);
}

CUresult cuMemMap(CUdeviceptr start, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long /*flags*/) {
  current_device();
  const Physical& memory = *as_physical(handle);
  void* address = as_pointer(start);
  return result_of(offset == 0 && size == memory.size && start % kGranularity == 0 &&
                   make_known(address, size, {cudaMemoryTypeDevice, memory.device}) &&
                   mmap(address, size, PROT_NONE, MAP_SHARED | MAP_FIXED, memory.file, 0) ==
                       address);
}

CUresult cuMemUnmap(CUdeviceptr start, size_t size) {
  current_device();
  void* address = as_pointer(start);
  return result_of(make_unknown(address) &&
                   mmap(address, size, PROT_NONE, kAddressesOnly | MAP_FIXED, -1, 0) == address);
}

CUresult cuMemSetAccess(CUdeviceptr start, size_t size, const CUmemAccessDesc* /*users*/,
                        size_t count) {
  current_device();
  return result_of(count > 0 && mprotect(as_pointer(start), size, PROT_READ | PROT_WRITE) == 0);
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/,
                                    void* /*result*/) {
#define ENTRY(function) \
  { #function, reinterpret_cast < void*>(function) }
  const std::map<std::string_view, void*> entries{
      ENTRY(cuGetErrorName), ENTRY(cuMemAddressReserve), ENTRY(cuMemAddressFree),
      ENTRY(cuMemCreate),    ENTRY(cuMemRelease),        ENTRY(cuMemMap),
      ENTRY(cuMemUnmap),     ENTRY(cuMemSetAccess)};
  *function = entries.at(name);
  return cudaSuccess;
}
