// All memory is the heap's, with just the size that was asked for, so that AddressSanitizer sees an
// access outside it.
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "machine.h"

// The linter's compiler lacks the sanitizer's header.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __asan_poison_memory_region(const volatile void* start, size_t size);

namespace emulation {

struct Pool {
  int device;
};

namespace {

struct Block {
  size_t size;
  cudaPointerAttributes attributes;
  bool is_own;  // Allocated here.
};

std::mutex blocks_mutex;
auto& blocks = *new std::map<const std::byte*, Block>;

std::array<size_t, kGpus> used_bytes{};

cudaError_t allocate(void** data, size_t size, cudaPointerAttributes attributes) {
  const bool is_pinned = attributes.type == cudaMemoryTypeHost;
  if (is_pinned ? size > kMemoryBytes : !claim_memory(attributes.device, size)) {
    return cudaErrorMemoryAllocation;
  }
  if (posix_memalign(data, 512, size) != 0) {
    if (!is_pinned) return_memory(attributes.device, size);
    return cudaErrorMemoryAllocation;
  }
  std::memset(*data, kGarbage, size);
  const std::lock_guard lock(blocks_mutex);
  blocks[static_cast<std::byte*>(*data)] = {size, attributes, true};
  return cudaSuccess;
}

cudaError_t release(void* data, cudaMemoryType type) {
  const std::lock_guard lock(blocks_mutex);
  const auto found = blocks.find(static_cast<std::byte*>(data));
  if (found == blocks.end() || found->second.attributes.type != type) return cudaErrorInvalidValue;
  if (type == cudaMemoryTypeDevice)
    used_bytes[found->second.attributes.device] -= found->second.size;
  blocks.erase(found);
  std::free(data);
  return cudaSuccess;
}

cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type;
}

}  // namespace

bool claim_memory(int device, size_t size) {
  const std::lock_guard lock(blocks_mutex);
  if (size > kMemoryBytes - used_bytes[device]) return false;
  used_bytes[device] += size;
  return true;
}

void return_memory(int device, size_t size) {
  const std::lock_guard lock(blocks_mutex);
  used_bytes[device] -= size;
}

bool make_known(void* start, size_t size, cudaPointerAttributes attributes) {
  const std::lock_guard lock(blocks_mutex);
  return blocks.emplace(static_cast<std::byte*>(start), Block{size, attributes, false}).second;
}

bool make_unknown(void* start) {
  const std::lock_guard lock(blocks_mutex);
  return blocks.erase(static_cast<std::byte*>(start)) == 1;
}

void lose_pinned_memory() {
  const std::lock_guard lock(blocks_mutex);
  for (const auto& [start, block] : blocks) {
    if (block.is_own && block.attributes.type == cudaMemoryTypeHost) {
      __asan_poison_memory_region(start, block.size);
    }
  }
}

}  // namespace emulation

using namespace emulation;

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const std::lock_guard lock(blocks_mutex);
  *free = kMemoryBytes - used_bytes[current_device()];
  *total = kMemoryBytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, size_t size) {
  return allocate(data, size, {cudaMemoryTypeDevice, current_device()});
}

cudaError_t cudaFree(void* data) {
  current_device();
  return release(data, cudaMemoryTypeDevice);
}

cudaError_t cudaHostAlloc(void** data, size_t size, unsigned /*flags*/) {
  return allocate(data, size, {cudaMemoryTypeHost, current_device()});
}

cudaError_t cudaFreeHost(void* data) {
  current_device();
  return release(data, cudaMemoryTypeHost);
}

cudaError_t cudaHostRegister(void* data, size_t size, unsigned /*flags*/) {
  const bool is_new = make_known(data, size, {cudaMemoryTypeHost, current_device()});
  return is_new ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaHostUnregister(void* data) {
  current_device();
  return make_unknown(data) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  current_device();
  const std::lock_guard lock(blocks_mutex);
  const auto* byte = static_cast<const std::byte*>(pointer);
  auto after = blocks.upper_bound(byte);
  *attributes = {cudaMemoryTypeUnregistered, -1};
  if (after == blocks.begin()) return cudaSuccess;
  const auto& [start, block] = *--after;
  if (byte < start + block.size) *attributes = block.attributes;
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  *pool = new Pool{properties->location.id};
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return pool != nullptr ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMallocFromPoolAsync(void** data, size_t size, cudaMemPool_t pool,
                                    cudaStream_t /*stream*/) {
  return allocate(data, size, {cudaMemoryTypeDevice, pool->device});
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
  return enqueue(stream, [data] { release(data, cudaMemoryTypeDevice); });
}

cudaError_t cudaMemsetAsync(void* data, int value, size_t size, cudaStream_t stream) {
  if (type_of(data) == cudaMemoryTypeUnregistered) return cudaErrorInvalidValue;
  return enqueue(stream, [=] { std::memset(data, value, size); });
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(target, size, source, size, size, 1, kind, stream);
}

// As in CUDA, the call is done with ordinary host memory when it returns.
cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source,
                              size_t source_pitch, size_t width, size_t height,
                              cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  if (width > std::min(target_pitch, source_pitch)) return cudaErrorInvalidValue;
  const auto* from = static_cast<const std::byte*>(source);
  const auto held = std::make_shared<std::vector<std::byte>>();
  if (type_of(source) == cudaMemoryTypeUnregistered) {
    held->assign(from, from + (height - 1) * source_pitch + width);
    from = held->data();
  }
  enqueue(stream, [=, keep = held] {
    for (size_t row = 0; row < height; ++row) {
      std::memcpy(static_cast<std::byte*>(target) + row * target_pitch, from + row * source_pitch,
                  width);
    }
  });
  return type_of(target) == cudaMemoryTypeUnregistered ? cudaStreamSynchronize(stream)
                                                       : cudaSuccess;
}
